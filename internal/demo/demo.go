// Package demo holds the built-in scenario, and takes it through the whole
// toolkit: SUMO, a dataset, the embedded broker, and back.
package demo

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tracekit/tracekit/capture"
	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/dirlock"
)

// "make demo-data" rebuilds the network from network/, and the dataset from the scenario.
//
//go:embed scenario dataset
var files embed.FS

// Folder is a folder with the demo's files.
type Folder string

// Scenario returns the path of the .sumocfg file.
func (f Folder) Scenario() string { return filepath.Join(string(f), "motorway.sumocfg") }

// Sensors returns the path of the sensors file.
func (f Folder) Sensors() string { return filepath.Join(string(f), "sensors.yaml") }

// Dataset returns the path of the dataset.
func (f Folder) Dataset() string { return filepath.Join(string(f), "dataset") }

// Unpack writes the scenario into dir, which must be new or empty.
func Unpack(dir string) (Folder, error) {
	if entries, err := os.ReadDir(dir); len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s already exists: choose a new or empty folder", dir)
	}
	return Folder(dir), unpack("scenario", dir)
}

func unpack(name, dir string) error {
	sub, err := fs.Sub(files, name)
	if err == nil {
		err = os.CopyFS(dir, sub)
	}
	if err != nil {
		return fmt.Errorf("cannot write to %s (%w): choose another folder", dir, err)
	}
	return nil
}

// Capture runs the scenario. Where SUMO is not installed, it returns the
// bundled capture of the same scenario, and true.
func (f Folder) Capture(
	ctx context.Context, progress func(capture.Progress),
) (dataset *datasets.Dataset, bundled bool, err error) {
	dataset, err = capture.Run(ctx, capture.Options{
		Scenario: f.Scenario(), Sensors: f.Sensors(), Output: f.Dataset(), Progress: progress,
	})
	if !errors.Is(err, capture.ErrNoSUMO) {
		return dataset, false, err
	}
	dataset, err = f.Bundled()
	return dataset, true, err
}

// Bundled writes the bundled dataset into the folder. To stay small it has no truth.
func (f Folder) Bundled() (*datasets.Dataset, error) {
	unlock, err := dirlock.Lock(f.Dataset())
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := unpack("dataset", f.Dataset()); err != nil {
		return nil, err
	}
	return datasets.Open(f.Dataset())
}
