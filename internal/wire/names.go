package wire

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/tracekit/tracekit/schema"
)

// field is a column that is sent, with its position in a batch.
type field struct {
	schema.Column
	index int
	// identifier is the column's name as Avro and Protobuf can take it.
	identifier string
}

func fieldsOf(d *schema.Descriptor) []field {
	var fields []field
	taken := map[string]bool{"time": true, "pad": true}
	for i, c := range d.Columns {
		if c.Private {
			continue
		}
		f := field{Column: c, index: i}
		if identifierFor(c.Name) == c.Name && !taken[likeness(c.Name)] {
			f.identifier = c.Name
			taken[likeness(c.Name)] = true
		}
		fields = append(fields, f)
	}
	// The other columns come second, so that none of them takes a name that was fit for use.
	for i, f := range fields {
		if f.identifier != "" {
			continue
		}
		base := identifierFor(f.Name)
		name := base
		for n := 2; taken[likeness(name)]; n++ {
			name = base + "_" + strconv.Itoa(n)
		}
		taken[likeness(name)] = true
		fields[i].identifier = name
	}
	return fields
}

var (
	notInIdentifier  = regexp.MustCompile(`[^A-Za-z0-9_]+`)
	startsIdentifier = regexp.MustCompile(`^[A-Za-z]`)
)

func identifierFor(name string) string {
	name = notInIdentifier.ReplaceAllString(name, "_")
	if !startsIdentifier.MatchString(name) {
		return "column_" + name
	}
	return name
}

// likeness is the same for names that Protobuf cannot tell apart, since its JSON drops underscores.
func likeness(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
