package ingest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tracekit/tracekit/schema"
)

// A new topic gets a partition for every so many ids, so that hashing is unlikely to leave one empty.
const (
	idsPerPartition = 8
	maxPartitions   = 8
)

// describe decides the table's columns. It also returns, for each column of the files, its index there or -1.
func (im *importer) describe() (d schema.Descriptor, targets []int) {
	at := im.findRoles()
	d = schema.Descriptor{Name: im.options.Table, Real: true}
	d.Partition.Count = max(1, len(im.ids)/idsPerPartition)
	decimalCommas := slices.ContainsFunc(im.columns.all, func(c *column) bool {
		return c.forms&comma != 0 && c.forms&word == 0
	})
	// Semicolons are the custom where 1.234 means over a thousand.
	mayGroupWithPoints := slices.Contains(im.summary.Formats, delimitedName(';')) &&
		!slices.ContainsFunc(im.columns.all, func(c *column) bool { return c.forms&point != 0 })
	for i, c := range im.columns.all {
		if !im.isKept(c) {
			targets = append(targets, -1)
			continue
		}
		targets = append(targets, len(d.Columns))
		name := im.finalName(c)
		kind, doubt := c.kind(decimalCommas)
		switch {
		case i == at.lat || i == at.lon:
			kind = schema.Double
		case i == at.id:
			d.Key = []string{name}
			if kind != schema.Long || c.forms&^(whole|huge) != 0 {
				kind = schema.Text // 1.10 and 1.1 are two ids.
			}
		case doubt != "":
			im.options.Warn(fmt.Sprintf("the column %q stays text, because %s", name, doubt))
		case kind == schema.Double && mayGroupWithPoints && c.forms&pointOrGroup != 0:
			im.options.Warn(fmt.Sprintf("the points in the column %q are read as decimal points: "+
				"if they part thousands, %s", name, ungroup))
		}
		d.Columns = append(d.Columns, schema.Column{Name: name, Kind: kind, Nullable: c.values < im.rows})
		im.summary.Columns = append(im.summary.Columns, ColumnSummary{
			Name:          name,
			Kind:          kind,
			Nulls:         im.rows - c.values,
			DecimalCommas: (kind == schema.Long || kind == schema.Double) && c.forms&(comma|commaOrGroup) != 0,
			Example:       c.example,
		})
	}
	if at.lat >= 0 {
		d.Moving = &schema.Moving{Lat: d.Columns[targets[at.lat]].Name, Lon: d.Columns[targets[at.lon]].Name}
	}
	return d, targets
}

// isKept is false for the time's own columns, and for an empty one that is only an accident of the format.
func (im *importer) isKept(c *column) bool {
	if !c.present || c.values > 0 {
		return c.present
	}
	isMember := func(other *column) bool { return strings.HasPrefix(other.name, c.name+".") }
	isNamed := slices.ContainsFunc(im.namedColumns(im.findRoles()), func(n namedColumn) bool {
		return n.index >= 0 && im.columns.all[n.index] == c
	})
	return isNamed || !c.unnamed && !slices.ContainsFunc(im.columns.all, isMember)
}

// finalName gives a column another name where its own is taken, and says so.
func (im *importer) finalName(c *column) string {
	base := c.name
	if c.name == FileID || c.name == recordedKey {
		base = c.name[1:]
	}
	name := base
	for n := 2; keyOf(name) == "time" || name != c.name && im.columns.find(name) >= 0; n++ {
		name = base + "_" + strconv.Itoa(n)
	}
	switch {
	case c.unnamed:
		im.options.Note(fmt.Sprintf("a column without a name is named %q", name))
	case c.twin || name != base:
		im.options.Note(fmt.Sprintf("a column whose name is taken is named %q", name))
	}
	return name
}

// manifest has a period of a millisecond, and begins just before the first row.
func (im *importer) manifest(d schema.Descriptor) schema.Manifest {
	begin := time.UnixMilli(im.times.first - 1).UTC()
	return schema.Manifest{
		Date:       begin,
		Begin:      begin,
		SpacingMS:  cmp.Or(im.times.spacing, time.Second.Milliseconds()),
		Sensors:    schema.Sensors{PeriodMS: 1},
		Provenance: im.provenance,
		Own:        []schema.Descriptor{d},
	}
}
