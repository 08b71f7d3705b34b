// Package sensorfile reads sensors files, and the recipes that hold them, and checks them against a scenario.
// docs/sensors.md and docs/recipes.md describe the files.
package sensorfile

import (
	"fmt"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/tracekit/tracekit/internal/base/bounded"
	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/base/textfile"
	"github.com/tracekit/tracekit/internal/sensing"
	"github.com/tracekit/tracekit/schema"
)

// Limits on a sensors file.
const (
	maxFileBytes = 4 << 20
	maxValues    = 1 << 20 // counting an alias each time it is used
	maxSensors   = 20000   // of one kind
	maxIDBytes   = 1000
	maxRange     = geo.MaxRange
	maxSources   = 10000
	maxPeriod    = 24 * time.Hour
	// Each of maxTableFaults is worked out for every sensor of a table.
	maxTableFaults   = 100
	maxFaultDuration = 30 * 24 * time.Hour
)

// File is a sensors file, with the defaults filled in.
type File struct {
	name                   string
	period                 located[time.Duration] // 0 for the default
	periods                map[schema.Table]located[time.Duration]
	measures               schema.Measures
	loops, plates          []loop
	cameras, tolls, radars []camera
	signals                []located[string]
	allSignals             bool
	faults                 []fault
	dropped                map[schema.Table]bool
	probes                 schema.Fleet
	// Noise is the default noise with the file's figures in place.
	Noise schema.Noise
	keys  map[string]int // the top-level ones, with their lines
}

// Has reports whether the file has a top-level key.
func (f *File) Has(key string) bool {
	_, found := f.keys[key]
	return found
}

// HasOnly reports whether the file has a top-level key and no other.
func (f *File) HasOnly(key string) bool { return f.Has(key) && len(f.keys) == 1 }

// located is a value and the line that it stands on.
type located[T any] struct {
	value T
	line  int
}

type loop struct {
	id        located[string]
	detectors []located[string]
	edge      located[string] // in place of detectors
	pos       located[float64]
	kind      string // "loop" or "plate camera"
	noise     schema.SensorNoise
}

type camera struct {
	id                  located[string]
	at                  located[geo.Point]
	xy                  *geo.XY // in place of at's value
	bearing, fov, reach float64
	edges               []located[string]
	noise               schema.SensorNoise
}

func newFile(name string) *File {
	return &File{name: name, probes: schema.Fleet{Share: 0.2, Sources: 10}, Noise: sensing.DefaultNoise()}
}

// Text is a sensors file that is yet to be parsed.
type Text struct {
	name string
	root *yaml.Node
}

// ReadText reads the sensors file at path, which may be a pipe.
func ReadText(path string) (*Text, error) {
	data, err := bounded.ReadFile(path, "sensors file", maxFileBytes)
	if err != nil {
		return nil, err
	}
	return newText(path, data)
}

func newText(name string, data []byte) (*Text, error) {
	root, err := textfile.YAML(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if root == nil {
		return nil, fmt.Errorf("%s: it is empty: describe some sensors in it, or leave --sensors out", name)
	}
	return &Text{name, root}, nil
}

// Read is ReadText and then File.
func Read(path string) (*File, error) {
	text, err := ReadText(path)
	if err != nil {
		return nil, err
	}
	return text.File()
}

// nouns has what messages call one sensor of each table.
var nouns = map[schema.Table]string{
	schema.Loops: "loop", schema.Cameras: "camera", schema.Tolls: "toll", schema.Probes: "probe",
	schema.Plates: "plate camera", schema.Radars: "radar", schema.Signals: "signal",
}

func (l loop) name() string { return fmt.Sprintf("%s %q", l.kind, l.id.value) }
