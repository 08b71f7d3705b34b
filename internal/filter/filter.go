// Package filter works out what a span, a list of names and a box leave of a dataset.
// Replays, slices and scores all use it, so that their options mean the same.
package filter

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

// Sensors holds the ids that are left, for each table that is not left whole.
type Sensors map[schema.Table]map[string]bool

// Keeps reports whether a sensor is left.
func (s Sensors) Keeps(t schema.Table, id string) bool {
	ids, some := s[t]
	return !some || ids[id]
}

// KeepsAny reports whether a table may have a sensor left.
func (s Sensors) KeepsAny(t schema.Table) bool {
	ids, some := s[t]
	return !some || len(ids) > 0
}

// Reader yields all the rows of a table.
type Reader func(t schema.Table) iter.Seq2[*schema.Batch, error]

// Choose keeps the named tables and sensors, and of the listed sensors those in the box, which may be nil.
// Moving and real sensors are not listed, so any other name is looked for in their rows.
// If read is nil it is taken on trust.
func Choose(m *schema.Manifest, only []string, box *schema.Bounds, read Reader) (Sensors, error) {
	tables := m.SensorDescriptors()
	chosen := Sensors{}
	if len(only) > 0 {
		if err := chosen.keepNamed(tables, only, read); err != nil {
			return nil, err
		}
	}
	if box == nil {
		return chosen, nil
	}
	if err := CheckOverlap("--bbox", box, m.Bounds); err != nil {
		return nil, err
	}
	for _, d := range tables {
		if d.Moving != nil {
			continue
		}
		if d.Real {
			return nil, fmt.Errorf("--bbox needs positions, and %s has none: import it with --lat and --lon", d.Name)
		}
		inside := map[string]bool{}
		for _, sensor := range d.Sensors {
			if chosen.Keeps(d.Table, sensor.ID) && InBox(box, sensor.At.Lat, sensor.At.Lon) {
				inside[sensor.ID] = true
			}
		}
		chosen[d.Table] = inside
	}
	return chosen, nil
}

func (s Sensors) keepNamed(tables []*schema.Descriptor, only []string, read Reader) error {
	tablesOf := map[string][]*schema.Descriptor{}
	var withIDs []*schema.Descriptor // These have ids that they do not list.
	for _, d := range tables {
		s[d.Table] = map[string]bool{}
		tablesOf[d.Name] = append(tablesOf[d.Name], d)
		for _, sensor := range d.Sensors {
			tablesOf[sensor.ID] = append(tablesOf[sensor.ID], d)
		}
		if !d.ListsSensors() && d.ID() >= 0 {
			withIDs = append(withIDs, d)
		}
	}
	names, missing, err := findNames(only, func(name string) bool { return tablesOf[name] != nil }, withIDs, read)
	if err != nil {
		return err
	}
	if len(missing) > 0 {
		return unknownName(slices.Min(missing), slices.Sorted(maps.Keys(tablesOf)), tables)
	}
	for _, name := range names {
		owners := tablesOf[name]
		if owners == nil {
			owners = withIDs
		}
		for _, d := range owners {
			s[d.Table][name] = true
		}
	}
	for _, d := range tables {
		if s[d.Table][d.Name] {
			delete(s, d.Table)
		}
	}
	return nil
}

// findNames returns the names in some entries, and those of them that are neither listed nor in the rows of any table.
func findNames(
	entries []string, listed func(name string) bool, tables []*schema.Descriptor, read Reader,
) (names, missing []string, err error) {
	names = splitNames(entries, listed)
	if read == nil {
		return names, nil, nil
	}
	missing, err = notInRows(slices.DeleteFunc(slices.Clone(names), listed), tables, read)
	if err != nil || len(missing) == 0 {
		return names, nil, err
	}
	// An entry whose pieces are unknown may be one id, with commas or spaces in it.
	noIDs, err := notInRows(slices.DeleteFunc(slices.Clone(entries), func(entry string) bool {
		return slices.Contains(names, entry)
	}), tables, read)
	names = splitNames(entries, func(name string) bool {
		return listed(name) || slices.Contains(entries, name) && !slices.Contains(noIDs, name)
	})
	missing = slices.DeleteFunc(missing, func(name string) bool { return !slices.Contains(names, name) })
	return names, missing, err
}

func unknownName(name string, listed []string, tables []*schema.Descriptor) error {
	if slices.ContainsFunc(tables, func(d *schema.Descriptor) bool { return !d.Real }) {
		return fmt.Errorf("--only names %q, which is no table, sensor or probe of this dataset: %s",
			name, words.Suggest(name, listed, "%q"))
	}
	ids := "import it with --id to choose by id"
	if i := slices.IndexFunc(tables, func(d *schema.Descriptor) bool { return d.ID() >= 0 }); i >= 0 {
		ids = "a value of the column " + tables[i].Key[0]
	}
	return fmt.Errorf("--only names %q, which is no table or id of this dataset: name a table (%s), or %s",
		name, words.Some(listed, 5), ids)
}

// splitNames cuts entries at their commas and trims the names, except where an id itself has commas or spaces.
func splitNames(entries []string, known func(name string) bool) []string {
	var names []string
	for _, entry := range entries {
		if known(entry) {
			names = append(names, entry)
			continue
		}
		for name := range strings.SplitSeq(entry, ",") {
			if !known(name) {
				name = strings.TrimSpace(name)
			}
			names = append(names, name)
		}
	}
	return names
}

// notInRows returns the ids that have no rows in some tables, and reads no further than it must.
func notInRows(wanted []string, tables []*schema.Descriptor, read Reader) ([]string, error) {
	ids := map[string]bool{}
	for _, id := range wanted {
		ids[id] = true
	}
	for _, d := range tables {
		if len(ids) == 0 {
			break
		}
		for batch, err := range read(d.Table) {
			if err != nil {
				return nil, err
			}
			for _, id := range (*table.Batch)(batch).Column(d.ID()).Labels().Words {
				delete(ids, id)
			}
			if len(ids) == 0 {
				break
			}
		}
	}
	return slices.Collect(maps.Keys(ids)), nil
}
