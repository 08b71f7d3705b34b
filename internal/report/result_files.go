package report

import (
	"cmp"
	"errors"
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
	suites, err := readSuites(paths)
	switch {
	case err != nil:
		return err
	case len(suites) > 0 && result.IsCSV(output):
		return errors.New("a suite's result is drawn only as a page: name an .html")
	case len(suites) > 0:
		return atomicfile.WriteNew(output, func(w io.Writer) error { return writeSuites(w, suites) })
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

// readSuites returns nil if none of the files is a suite's result. An engine without a name gets its file's.
func readSuites(paths []string) ([]*result.Suite, error) {
	var suites []*result.Suite
	var other string
	for _, path := range paths {
		s, err := result.ReadSuite(path)
		switch {
		case errors.Is(err, result.ErrNoSuite):
			other = path
		case err != nil:
			return nil, err
		default:
			s.Engine = cmp.Or(s.Engine, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
			suites = append(suites, s)
		}
	}
	if len(suites) > 0 && other != "" {
		return nil, fmt.Errorf("%s is no suite's result, as the others are: report it alone", other)
	}
	return suites, nil
}
