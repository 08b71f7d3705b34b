package ingest

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tracekit/tracekit/internal/base/sentinel"
	"github.com/tracekit/tracekit/internal/base/words"
)

// roles are the columns that a format gives a meaning.
type roles struct{ time, id, lat, lon string }

// fillRoles takes a format's columns for the roles that the user has left open.
func (o *Options) fillRoles(defaults roles) {
	if len(o.Time) == 0 && defaults.time != "" {
		o.Time = []string{defaults.time}
	}
	o.ID = cmp.Or(o.ID, defaults.id)
	o.Lat, o.Lon = cmp.Or(o.Lat, defaults.lat), cmp.Or(o.Lon, defaults.lon)
}

// roleColumns has the index of each role's column, or -1.
type roleColumns struct {
	date, clock, id, lat, lon int
	// columns is how many there were when these were looked for.
	columns int
}

func (im *importer) findRoles() roleColumns {
	o, cs := &im.options, im.columns
	at := roleColumns{-1, -1, cs.find(o.ID), cs.find(o.Lat), cs.find(o.Lon), len(cs.all)}
	if len(o.Time) > 0 {
		at.date = cs.find(o.Time[0])
	}
	if len(o.Time) > 1 {
		at.clock = cs.find(o.Time[1])
	}
	return at
}

// namedColumn is a column that an option names.
type namedColumn struct {
	option, name string
	index        int
}

func (im *importer) namedColumns(at roleColumns) []namedColumn {
	o := &im.options
	var named []namedColumn
	for i, name := range o.Time {
		named = append(named, namedColumn{"--time", name, []int{at.date, at.clock}[i]})
	}
	for _, n := range []namedColumn{{"--id", o.ID, at.id}, {"--lat", o.Lat, at.lat}, {"--lon", o.Lon, at.lon}} {
		if n.name != "" {
			named = append(named, n)
		}
	}
	return named
}

func (n namedColumn) missing(names []string) string {
	return fmt.Sprintf("%s names %q, which is no column: %s", n.option, n.name, words.Suggest(n.name, names, "%q"))
}

// checkRoles is for the formats whose first row need not have every column.
func (im *importer) checkRoles() error {
	for _, n := range im.namedColumns(im.findRoles()) {
		if n.index < 0 || !im.columns.all[n.index].present && n.option != "--time" {
			return sentinel.Errorf(ErrOptions, "%s", n.missing(im.columns.names()))
		}
	}
	return nil
}

// columnGuide gathers a sample of each column, for a user who has named none or a wrong one.
type columnGuide struct {
	columns *columns
	// lost is the column that is not there. It is nil where the time was not named at all.
	lost *namedColumn
	// first is the first row, for where that alone lacks the column.
	first   rowError
	format  *format
	samples map[int]string
	rows    int
}

// guideIfLost returns nil unless a file's first row shows that the options do not fit it.
func (im *importer) guideIfLost(first *row, at roleColumns, f *format) *columnGuide {
	guide := &columnGuide{columns: im.columns, format: f, samples: map[int]string{}}
	guide.first = rowError{unit: f.unit, place: first.place}
	if len(im.options.Time) == 0 {
		return guide
	}
	for _, n := range im.namedColumns(at) {
		mayFollow := f.open && (n.option != "--time" || im.options.SkipBad || first.fault != nil || im.rows > 0)
		if !mayFollow && first.at(n.index).hint == absent {
			guide.lost = &n
			return guide
		}
	}
	return nil
}

// add takes a row's samples, and reports whether it wants more.
func (g *columnGuide) add(r *row) bool {
	const enoughRows = 100
	for i, c := range r.cells {
		if c.hint != absent && strings.TrimSpace(g.samples[i]) == "" {
			g.samples[i] = c.text
		}
	}
	g.rows++
	return g.rows < enoughRows
}

func (g *columnGuide) explain(file string) error {
	if g.lost != nil {
		_, inLaterRow := g.samples[g.columns.find(g.lost.name)]
		switch {
		case inLaterRow:
			g.first.file, g.first.err = file, noValue(g.lost.name)
			return refuse(g.first)
		case g.lost.name == g.format.defaults.time:
			return fmt.Errorf("the points of %s have no times: import a track that was recorded", file)
		}
	}
	var names []string
	var list strings.Builder
	width, numbers := 0, 0
	for i, c := range g.columns.all {
		if _, inFile := g.samples[i]; inFile && c.name != FileID {
			names = append(names, c.name)
			width = max(width, len(c.name))
			if numberForm(c.name) != word {
				numbers++
			}
		}
	}
	for _, name := range names {
		fmt.Fprintf(&list, "\n  %-*s  %.60s", width, name, words.Printable(g.samples[g.columns.keys[keyOf(name)]]))
	}
	if 3*numbers >= len(names) && numbers > 0 {
		list.WriteString("\nIf the file has no header, name its columns with --columns A,B,...")
	}
	problem := "name the column that holds the time with --time, or a date and a time of day with --time A,B"
	if g.lost != nil {
		problem = g.lost.missing(names)
	}
	return sentinel.Errorf(ErrOptions, "%s\nThe columns of %s, with a sample of each:%s", problem, file, &list)
}
