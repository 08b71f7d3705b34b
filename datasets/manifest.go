package datasets

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/schema"
)

const (
	manifestName = "manifest.json"
	cardName     = "README.md"
)

// Limits on what Open takes, all far above what a capture writes.
const (
	maxManifestBytes = 256 << 20
	maxPartBytes     = 1 << 30
	maxPartRows      = 1 << 23
	maxFrames        = 50_000_000
	maxSources       = 1 << 20
)

// numberList matches an indented list of numbers. JSON strings hold no raw line break, so none can match.
var numberList = regexp.MustCompile(`\[\n[-+.\de,\s]+\]`)

func encodeManifest(m *schema.Manifest) ([]byte, error) {
	var buf bytes.Buffer
	encoder := json.NewEncoder(&buf)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(m); err != nil {
		return nil, err
	}
	// One line a control point, not six.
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
	case header.FormatVersion > schema.FormatVersion:
		return nil, fmt.Errorf("%s has format version %d, and this tracekit reads up to %d: use a newer tracekit",
			manifestName, header.FormatVersion, schema.FormatVersion)
	case header.FormatVersion < 1:
		return nil, fmt.Errorf("%s has no format_version, so this is not a tracekit dataset: name a folder that tracekit capture wrote", manifestName)
	}
	m := new(schema.Manifest)
	if err := json.Unmarshal(data, m); err != nil {
		return nil, damaged(manifestName, err)
	}
	if err := checkManifest(m); err != nil {
		return nil, damaged(manifestName, err)
	}
	return m, nil
}

// checkManifest establishes all that readers rely on.
func checkManifest(m *schema.Manifest) error {
	switch {
	case m.Sensors.PeriodMS < 1 || m.Sensors.PeriodMS > simtime.Max.Milliseconds():
		return fmt.Errorf("the period is %d ms", m.Sensors.PeriodMS)
	case m.Date.Unix() < 0 || m.Begin.Before(m.Date.Add(-m.Period())) || !m.End.After(m.Begin) || m.End.Sub(m.Date) > simtime.Max:
		return errors.New("its date, begin and end are out of order")
	case m.Sensors.Probes.Sources < 1 || m.Sensors.Probes.Sources > maxSources:
		return fmt.Errorf("it has %d probe sources", m.Sensors.Probes.Sources)
	}
	if err := checkSensors(m); err != nil {
		return err
	}
	for _, table := range schema.Tables() {
		contents, listed := m.Tables[table]
		if listed != (!table.IsTruth() || m.TruthDigest != "") {
			return fmt.Errorf("its tables and digests disagree about %s", table)
		}
		if err := checkContents(m, table, contents); err != nil {
			return err
		}
	}
	if m.Digest != sensorDigest(m) || m.TruthDigest != truthDigest(m) {
		return errors.New("its digest does not match its contents")
	}
	return nil
}

// checkSensors bounds the work that sensing the truth again can be made to do.
func checkSensors(m *schema.Manifest) error {
	if frames := m.End.Sub(m.Begin) / m.Period(); frames > maxFrames {
		return fmt.Errorf("it has more frames than the limit of %d", maxFrames)
	}
	for _, c := range slices.Concat(m.Sensors.Cameras, m.Sensors.Tolls) {
		if !geo.Point(c.At).Valid() || c.RangeM < 0 || c.RangeM > geo.MaxRange || c.Bearing < 0 || c.Bearing >= 360 {
			return fmt.Errorf("the place, range or bearing of %q is impossible", c.ID)
		}
	}
	var places []schema.Position
	if b := m.Bounds; b != nil {
		places = []schema.Position{{Lat: b.South, Lon: b.West}, {Lat: b.North, Lon: b.East}}
	}
	for _, d := range m.Detectors {
		places = append(places, d.At)
	}
	if slices.ContainsFunc(places, func(at schema.Position) bool { return !geo.Point(at).Valid() }) {
		return errors.New("its bounds or a detector are no place on Earth")
	}
	if !slices.IsSorted(m.Sensors.Probes.IDs) {
		return errors.New("its probe ids are out of order")
	}
	return nil
}

func checkContents(m *schema.Manifest, table schema.Table, contents schema.Contents) error {
	var partRows, windowRows int64
	listed := map[string]bool{}
	reached := m.Begin.Add(time.Millisecond)
	for _, part := range contents.Parts {
		name, inTable := strings.CutPrefix(part.Path, table.String()+"/")
		twice := listed[name]
		switch listed[name] = true; {
		case !inTable || !partName.MatchString(name) || twice:
			return fmt.Errorf("the path %q is not that of a part of %s", part.Path, table)
		case part.Bytes < 0 || part.Bytes > maxPartBytes || part.Rows < 0 || part.Rows > maxPartRows:
			return fmt.Errorf("%s is past the limit of %d rows and %d bytes a part", part.Path, maxPartRows, maxPartBytes)
		case part.Rows == 0:
			continue
		case part.First.Before(reached) || part.Last.Before(part.First) || part.Last.After(m.End):
			return fmt.Errorf("the times of %s are out of order", part.Path)
		}
		reached = part.Last
		partRows += part.Rows
	}
	for _, window := range contents.Windows {
		windowRows += window.Rows
	}
	if partRows != contents.Rows || windowRows != contents.Rows {
		return fmt.Errorf("the row counts of %s do not add up", table)
	}
	return nil
}
