package datasets_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/fixture"
)

func TestAnOriginalThatLacksTheVehiclesIsNamed(t *testing.T) {
	original := fixture.Dataset(t, 20)
	options := datasets.CreateOptions{Describe: fixture.Manifest, SameVehicles: original}
	w, err := datasets.Create(filepath.Join(t.TempDir(), "longer"), options)
	if err != nil {
		t.Fatal(err)
	}
	if err := fixture.Record(w, fixture.Manifest(), 0, 30); err != nil {
		t.Fatal(err)
	}
	written, err := w.Close(true)
	if written != nil || !strings.Contains(fmt.Sprint(err), original.Path()+" has ") {
		t.Errorf("got %v, %v", written, err)
	}
}
