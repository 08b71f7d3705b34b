package datasets

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/tracekit/tracekit/internal/base/sentinel"
	"github.com/tracekit/tracekit/schema"
)

const (
	manifestName = "manifest.json"
	cardName     = "README.md"
	// A pack has these two as well.
	citationName  = "CITATION.cff"
	croissantName = "croissant.json"
)

// numberList matches an indented list of numbers. JSON strings hold no raw line break, so none can match.
var numberList = regexp.MustCompile(`\[\n[-+.\de,\s]+\]`)

// newestFormat is the highest version of the format that this tracekit reads and writes.
const newestFormat = 2

// formatVersion returns the lowest version that can hold a dataset, so that older readers open all that they can.
func formatVersion(m *schema.Manifest) int {
	s := &m.Sensors
	setIsNew := func(l schema.LoopSet) bool { return l.Interpolated || l.Noise != schema.SensorNoise{} }
	cameraIsNew := func(c schema.Camera) bool { return c.Noise != schema.SensorNoise{} }
	switch {
	case len(m.Own)+len(s.Periods)+len(s.Plates)+len(s.Radars)+len(s.Signals)+len(s.Faults) > 0,
		s.Measures != schema.Measures{},
		m.Noise.Probes.DriftMS != 0,
		slices.ContainsFunc(s.Loops, setIsNew),
		slices.ContainsFunc(s.Cameras, cameraIsNew),
		slices.ContainsFunc(s.Tolls, cameraIsNew):
		return 2
	}
	return 1
}

// seal fills in what follows from the rest of a manifest, and checks it as Open will.
func seal(m *schema.Manifest) error {
	m.FormatVersion = formatVersion(m)
	if err := m.CheckOwn(); err != nil {
		return err
	}
	// The defaults are stored, so that no reader has to know them.
	m.Own = slices.Clone(m.Own)
	for i := range m.Own {
		m.Own[i] = *m.Descriptor(schema.OwnTable(i))
	}
	if m.Descriptor(schema.Probes) != nil {
		m.Sensors.Probes.Sources = cmp.Or(m.Sensors.Probes.Sources, 1)
	}
	m.Digest = sensorDigest(m)
	m.TruthDigest = truthDigest(m)
	m.MoreTruthDigest = moreTruthDigest(m)
	if m.TruthDigest == "" {
		m.MoreTruth = nil
	}
	return checkManifest(m)
}

// storedManifest lists the tables by name, which for a dataset's own tables only their descriptors know.
type storedManifest struct {
	*schema.Manifest
	Tables map[string]schema.Contents `json:"tables"`
	// MoreTables has those of MoreTruth. A reader of format 1 would refuse them among the others.
	MoreTables map[string]schema.Contents `json:"more_truth,omitempty"`
}

func encodeManifest(m *schema.Manifest) ([]byte, error) {
	stored := storedManifest{m, map[string]schema.Contents{}, map[string]schema.Contents{}}
	for _, d := range storedTables(m) {
		if d.Table.IsMoreTruth() {
			stored.MoreTables[d.Name] = m.Tables[d.Table]
		} else {
			stored.Tables[d.Name] = m.Tables[d.Table]
		}
	}
	var buf bytes.Buffer
	encoder := json.NewEncoder(&buf)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(stored); err != nil {
		return nil, err
	}
	// A control point then takes one line, and not six.
	return numberList.ReplaceAllFunc(buf.Bytes(), func(list []byte) []byte {
		return bytes.Join(bytes.Fields(list), nil)
	}), nil
}

func decodeManifest(data []byte) (*schema.Manifest, error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	// The version comes first: a newer manifest may not fit our types at all.
	var header struct {
		FormatVersion int `json:"format_version"`
	}
	if err := json.Unmarshal(data, &header); err != nil {
		return nil, damaged(manifestName, err)
	}
	switch {
	case header.FormatVersion > newestFormat:
		return nil, sentinel.Errorf(ErrNewerFormat,
			"%s has format version %d, and this tracekit reads up to %d: use a newer tracekit",
			manifestName, header.FormatVersion, newestFormat)
	case header.FormatVersion < 1:
		return nil, sentinel.Errorf(ErrNotFound, "%s has no format_version, so this is not a tracekit dataset: "+
			"name a folder that tracekit capture wrote", manifestName)
	}
	m, err := unmarshalManifest(data)
	if err != nil {
		return nil, damaged(manifestName, err)
	}
	if err := checkManifest(m); err != nil {
		return nil, damaged(manifestName, err)
	}
	return m, nil
}

func unmarshalManifest(data []byte) (*schema.Manifest, error) {
	m := new(schema.Manifest)
	stored := storedManifest{Manifest: m}
	if err := json.Unmarshal(data, &stored); err != nil {
		return nil, err
	}
	if m.FormatVersion == 1 {
		// Format 1 has no such keys, and its readers ignore the keys that they do not know.
		m.Own, m.SpacingMS = nil, 0
	}
	if err := m.CheckOwn(); err != nil {
		return nil, err
	}
	m.Tables = map[schema.Table]schema.Contents{}
	for _, d := range m.Descriptors() {
		if contents, listed := stored.Tables[d.Name]; listed {
			m.Tables[d.Table] = contents
			delete(stored.Tables, d.Name)
		}
	}
	for t := schema.Crossings; t.IsMoreTruth(); t++ {
		if contents, listed := stored.MoreTables[t.String()]; listed {
			m.MoreTruth = append(m.MoreTruth, t)
			m.Tables[t] = contents
		}
	}
	if len(stored.Tables) > 0 {
		return nil, fmt.Errorf("there is no table %q", slices.Min(slices.Collect(maps.Keys(stored.Tables))))
	}
	return m, nil
}
