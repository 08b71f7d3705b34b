package shape

import (
	"slices"
	"strings"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/schema"
)

// Time is the column that every table has. It shows the message's event time.
const Time = "time"

// Column returns the column that a Ref which has passed Check names, and its position. That of Time is -1.
func (r *Ref) Column(d *schema.Descriptor) (schema.Column, int) {
	index := d.Index(r.Name)
	if index < 0 {
		return schema.Column{Name: Time, Kind: schema.Timestamp}, index
	}
	return d.Columns[index], index
}

// Check returns the mistakes that show only beside the tables which a dataset can send.
func (f *File) Check(tables []*schema.Descriptor) error {
	if f == nil {
		return nil
	}
	var problems Problems
	var names []string
	for _, d := range tables {
		names = append(names, d.Name)
	}
	for _, t := range f.Tables {
		i := slices.Index(names, t.Name)
		if i < 0 {
			problems.Add(t.Line, "this dataset sends no table %q: %s", t.Name, words.Suggest(t.Name, names, "%s"))
			continue
		}
		for _, root := range slices.Concat([]*Node{t.Key}, t.Headers, []*Node{t.Value}) {
			root.eachRef(func(n *Node, r *Ref) { checkRef(&problems, n, r, tables[i]) })
		}
	}
	return problems.Err()
}

func checkRef(problems *Problems, n *Node, r *Ref, d *schema.Descriptor) {
	c, index := r.Column(d)
	isNumber := slices.Contains([]schema.Kind{schema.Int, schema.Long, schema.Decimal, schema.Double}, c.Kind)
	switch {
	case index < 0 && r.Name != Time:
		problems.Add(n.Line, "%s has no column %.60q: %s", d.Name, r.Name, suggestColumn(r.Name, d))
	case c.Private:
		problems.Add(n.Line, "%s of %s is the key into the truth, and is never sent: leave it out", c.Name, d.Name)
	case (r.Convert == MPH || r.Convert == MPS) && !isNumber:
		problems.Add(n.Line, "%s takes a number of km/h, and %q is of the kind %s: leave the filter out",
			r.Convert, c.Name, c.Kind)
	case (r.Convert == EpochMS || r.Convert == EpochS) && c.Kind != schema.Timestamp:
		problems.Add(n.Line, "%s takes a time, and %q is of the kind %s: leave the filter out",
			r.Convert, c.Name, c.Kind)
	case r.Spell == FIWAREType && c.Kind != schema.Text:
		problems.Add(n.Line, "%s takes a text, and %q is of the kind %s: leave the filter out", r.Spell, c.Name, c.Kind)
	case n.Form == Text && c.List:
		problems.Add(n.Line, "%q is a list, which cannot go into text: write $%s alone, in the value", c.Name, c.Name)
	}
}

func suggestColumn(name string, d *schema.Descriptor) string {
	switch {
	case strings.Contains(name, "|"):
		return "a filter needs braces, as in ${column|filter}"
	case strings.Contains(name, "$"):
		return "within text a column needs braces, as in ${a}/${b}"
	}
	names := []string{Time}
	for _, c := range d.Columns {
		if !c.Private {
			names = append(names, c.Name)
		}
	}
	return words.Suggest(name, names, "%q")
}
