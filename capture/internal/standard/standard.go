// Package standard holds the recipes and scenarios of the standard datasets. docs/standard.md describes them.
//
// People cite these datasets, so a released recipe never changes. Other traffic or sensors get a new name.
package standard

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
)

// Prefix comes before a standard dataset's name, where a recipe's path would stand.
const Prefix = "standard:"

// The networks in files were built from networks/, as those files say.
//
//go:embed files
var files embed.FS

// Names returns the datasets' names. Each has the recipe NAME.yaml.
func Names() []string {
	names, _ := fs.Glob(files, "files/*.yaml") // The pattern is sound.
	for i, recipe := range names {
		names[i] = strings.TrimSuffix(path.Base(recipe), ".yaml")
	}
	return names
}

// Unpack writes all recipes and scenarios into a temporary folder, which the caller must remove.
func Unpack() (dir string, err error) {
	folder, err := fs.Sub(files, "files")
	if err == nil {
		dir, err = os.MkdirTemp("", "tracekit-")
	}
	if err == nil {
		err = os.CopyFS(dir, folder)
	}
	if err != nil {
		_ = os.RemoveAll(dir)
		return "", fmt.Errorf("found no place for the standard scenarios (%w): set TMPDIR", err)
	}
	return dir, nil
}
