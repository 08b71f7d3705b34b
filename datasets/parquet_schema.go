package datasets

import (
	"fmt"
	"path"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

// timeColumn is the first column of every table.
var timeColumn = schema.Column{Name: "time", Kind: schema.Timestamp}

// storedColumns returns all the columns of a table's Parquet files.
func storedColumns(d *schema.Descriptor) []schema.Column {
	return append([]schema.Column{timeColumn}, d.Columns...)
}

var parquetTypes = map[schema.Kind]parquet.Node{
	schema.Text:      parquet.String(),
	schema.Bytes:     parquet.Leaf(parquet.ByteArrayType),
	schema.JSON:      parquet.JSON(),
	schema.Bool:      parquet.Leaf(parquet.BooleanType),
	schema.Int:       parquet.Int(32),
	schema.Long:      parquet.Int(64),
	schema.Decimal:   parquet.Leaf(parquet.DoubleType),
	schema.Double:    parquet.Leaf(parquet.DoubleType),
	schema.Timestamp: parquet.Timestamp(parquet.Millisecond),
}

// orderedGroup keeps its columns in order, where parquet.Group would sort them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func parquetSchema(d *schema.Descriptor) *parquet.Schema {
	root := orderedGroup{Group: parquet.Group{}}
	for _, c := range storedColumns(d) {
		node := encoded(d, c)
		if c.NullItems {
			node = parquet.Optional(node)
		}
		if c.List {
			node = parquet.List(node)
		}
		if c.Nullable {
			node = parquet.Optional(node)
		}
		root.Group[c.Name] = node
		root.fields = append(root.fields, parquet.Group{c.Name: node}.Fields()...)
	}
	return parquet.NewSchema(path.Base(d.Name), root)
}

// encoded returns a column's type, with the encoding that suits its values.
func encoded(d *schema.Descriptor, c schema.Column) parquet.Node {
	node := parquetTypes[c.Kind]
	fewDecimals := c.Kind == schema.Decimal && c.Decimals <= table.MeasureDecimals && !d.Table.IsTruth()
	framed := c == timeColumn && !d.Real
	switch {
	case c.List:
		return node
	case c.Kind == schema.Text || c.Kind == schema.Int || fewDecimals || framed:
		return parquet.Encoded(node, &parquet.RLEDictionary) // Such a column has few values.
	case c.Kind == schema.Long || c.Kind == schema.Timestamp:
		return parquet.Encoded(node, &parquet.DeltaBinaryPacked)
	}
	return parquet.Encoded(node, &parquet.Plain)
}

// definitionLevel returns Parquet's level of an item that has a value.
func definitionLevel(t table.Type) int {
	if t.NullItems {
		return itemLevel(t) + 1
	}
	return itemLevel(t)
}

// itemLevel returns the least level of any item. A null row has 0, and an empty list one less than this.
func itemLevel(t table.Type) int {
	level := 0
	if t.Nullable {
		level++
	}
	if t.IsList {
		level++
	}
	return level
}

// findColumns returns where a file has each of a table's stored columns.
func findColumns(s *parquet.Schema, d *schema.Descriptor) ([]int, error) {
	paths, wanted := s.Columns(), storedColumns(d)
	if len(paths) != len(wanted) {
		return nil, fmt.Errorf("it has %d columns and should have %d", len(paths), len(wanted))
	}
	indexes := make([]int, len(wanted))
	for i, c := range wanted {
		indexes[i] = slices.IndexFunc(paths, func(path []string) bool { return path[0] == c.Name })
		physical := parquetTypes[c.Kind].Type().Kind()
		if indexes[i] < 0 || !fits(s, paths[indexes[i]], c, physical) {
			return nil, fmt.Errorf("column %d should be %s of type %s", i+1, c.Name, physical)
		}
	}
	return indexes, nil
}

func fits(s *parquet.Schema, path []string, c schema.Column, physical parquet.Kind) bool {
	leaf, _ := s.Lookup(path...)
	repetitions := 0
	if c.List {
		repetitions = 1
	}
	// Other writers declare every column optional. That does no harm to one which has no null.
	levels := definitionLevel(table.Type{IsList: c.List, Nullable: c.Nullable, NullItems: c.NullItems})
	levelsFit := !c.Nullable && !c.NullItems || leaf.MaxDefinitionLevel == levels
	return leaf.Node.Type().Kind() == physical && leaf.MaxRepetitionLevel == repetitions && levelsFit
}
