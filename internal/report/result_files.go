package report

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/atomicfile"
	"github.com/tracekit/tracekit/internal/bench/result"
)

// IsResult reports whether a path stands for a result rather than a dataset. A path that does not exist is judged by
// its name, so that the error speaks of the right thing.
func IsResult(path string) bool {
	if _, err := os.Stat(path); err == nil {
		return !datasets.Recognise(path)
	}
	isURL := strings.Contains(path, "://")
	return strings.HasSuffix(path, ".json") && filepath.Base(path) != "manifest.json" && !isURL
}

// SaveResults writes the runs of some result files to a new file, as a page or, if its name says so, as CSV.
func SaveResults(output string, paths []string) error {
	for _, path := range paths {
		if datasets.Recognise(path) {
			return fmt.Errorf("%s is a dataset or a folder, and only results go side by side: "+
				"report each dataset alone", path)
		}
	}
	series, err := result.ReadSeries(paths)
	if err != nil {
		return err
	}
	return atomicfile.WriteNew(output, func(w io.Writer) error {
		if result.IsCSV(output) {
			return result.WriteCSV(w, series.Runs)
		}
		return writeResults(w, series)
	})
}
