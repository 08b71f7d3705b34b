package sensorfile

import (
	"maps"
	"slices"
	"strings"

	"github.com/tracekit/tracekit/schema"
)

// The sizes of faults that give none: shares of a reading, and for probes metres.
const (
	defaultBias    = 0.2
	defaultScatter = 0.5
	defaultMetres  = 50
)

// faults gives each fault its table. One that names neither a sensor nor a table is repeated for each table.
func (r *resolver) faults(sensors *schema.Sensors) (resolved []schema.Fault) {
	tablesOf := map[string][]schema.Table{}
	var inUse []schema.Table
	for _, t := range slices.Sorted(maps.Keys(nouns)) {
		ids := sensors.IDs(t)
		if r.file.dropped[t] {
			ids = r.file.listed(t)
		}
		for _, id := range ids {
			tablesOf[id] = append(tablesOf[id], t)
		}
		if len(ids) > 0 {
			inUse = append(inUse, t)
		}
	}
	wholeTables := 0
	for _, f := range r.file.faults {
		if f.Sensor == "" && f.Box == nil {
			wholeTables++
		}
		if wholeTables > maxTableFaults {
			r.problems.add(f.line, "more than %d faults name no sensor, which is the limit", maxTableFaults)
			return nil
		}
		for _, t := range r.tablesOf(f, tablesOf, inUse) {
			if !r.file.dropped[t] {
				resolved = append(resolved, f.of(t))
			}
		}
	}
	return resolved
}

// tablesOf returns the tables in which a fault strikes, given those of each sensor and those that have any.
func (r *resolver) tablesOf(f fault, ofSensor map[string][]schema.Table, inUse []schema.Table) []schema.Table {
	if f.Box != nil {
		return []schema.Table{schema.Probes}
	}
	tables := inUse
	if f.Sensor != "" {
		tables = ofSensor[f.Sensor]
	}
	tables = slices.DeleteFunc(slices.Clone(tables), func(t schema.Table) bool { return f.hasTable && t != f.Table })
	able := slices.DeleteFunc(slices.Clone(tables), func(t schema.Table) bool { return f.whyNot(t) != "" })
	switch {
	case len(tables) == 0 && f.Sensor != "" && f.hasTable:
		r.problems.add(f.line, "a fault names %q, which is not among the %s: check its sensor and table",
			f.Sensor, f.Table)
	case len(tables) == 0 && f.Sensor != "":
		r.problems.add(f.line, "a fault names %q, which is no sensor in this file%s", f.Sensor,
			r.suggest(f.Sensor, func() []string { return slices.Sorted(maps.Keys(ofSensor)) }))
	case len(tables) == 0:
		r.problems.add(f.line, "there is no sensor that this fault could strike: list some, or leave it out")
	case len(tables) > 1 && f.Sensor != "":
		var names []string
		for _, t := range tables {
			names = append(names, t.String())
		}
		r.problems.add(f.line, "a fault names %q, which is the id of one of the %s: say which, as in table: %s",
			f.Sensor, strings.Join(names, " and one of the "), tables[0])
	case len(able) == 0:
		r.problems.add(f.line, "%s", f.whyNot(tables[0]))
	}
	return able
}

// whyNot says why a table's sensors cannot have a fault, if they cannot.
func (f fault) whyNot(t schema.Table) string {
	switch {
	case t == schema.Signals && f.Kind != schema.Dead:
		return "a signal measures nothing, so it can only be dead"
	case t == schema.Plates && f.Kind == schema.Biased:
		return "a plate camera measures nothing, so it can have no bias: use dead, stuck or noisy"
	}
	return ""
}

func (f fault) of(t schema.Table) schema.Fault {
	f.Table = t
	switch {
	case f.size != nil:
		f.Size = *f.size
	case f.Kind == schema.Dead || f.Kind == schema.Stuck:
	case t == schema.Probes:
		f.Size = defaultMetres
	case f.Kind == schema.Biased:
		f.Size = defaultBias
	default:
		f.Size = defaultScatter
	}
	return f.Fault
}
