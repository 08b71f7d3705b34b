//go:build unix

package e2e

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestTheArchitectureNamesEveryPackage(t *testing.T) {
	page := readFile(t, filepath.Join(root, "docs", "architecture.md"))
	for path := range strings.FieldsSeq(command{program: "go", dir: root}.ok(t, "list", "./...")) {
		name := strings.TrimPrefix(path, "github.com/tracekit/tracekit/")
		if !strings.Contains(page, "`"+strings.TrimPrefix(name, "internal/base/")+"`") {
			t.Errorf("docs/architecture.md does not name %s", name)
		}
	}
}
