package wire_test

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tracekit/tracekit/internal/fixture"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/internal/wire"
	"github.com/tracekit/tracekit/schema"
)

func TestJSONOfEachKind(t *testing.T) {
	for _, c := range []struct {
		column schema.Column
		value  any
		want   string
	}{
		{schema.Column{Kind: schema.Text, Nullable: true}, nil, `null`},
		{schema.Column{Kind: schema.Text, Nullable: true}, "", `""`},
		{schema.Column{Kind: schema.Text, List: true}, []string{"a\n", "é"}, `["a\u000a","é"]`},
		{schema.Column{Kind: schema.Decimal, Decimals: 1, List: true, NullItems: true}, []*float64{nil, new(2.0)}, `[null,2.0]`},
		{schema.Column{Kind: schema.Bytes}, []byte{0xff, 0}, `"/wA="`},
		{schema.Column{Kind: schema.Bool, List: true, Nullable: true}, []bool{}, `[]`},
		{schema.Column{Kind: schema.Long}, int64(math.MaxInt64), `9223372036854775807`},
		{schema.Column{Kind: schema.Decimal, Decimals: 2, Nullable: true}, -0.5, `-0.50`},
		{schema.Column{Kind: schema.Double, List: true}, []float64{3, 0.1, 1e15, -1e-7, math.NaN(), math.Inf(1)}, `[3.0,0.1,1e+15,-1e-07,null,null]`},
		{schema.Column{Kind: schema.Timestamp}, time.UnixMilli(-1), `"1969-12-31T23:59:59.999Z"`},
	} {
		c.column.Name = `a "b"`
		m := fixture.RealManifest(time.Second, schema.Descriptor{Name: "one", Real: true, Columns: []schema.Column{c.column}})
		d := m.Descriptor(schema.OwnTable(0))
		builder := schema.NewBuilder(d)
		if err := builder.Add(schema.Row{Time: fixture.Monday, Values: []any{c.value}}); err != nil {
			t.Fatal(err)
		}
		rows := wire.Prepare((*table.Batch)(builder.Batch()))
		got := wire.NewEncoder(wire.Settings{Format: wire.JSON, Table: d}).Append(nil, rows, 0, 0)
		if want := `{"time":"1970-01-01T00:00:00.000Z","a \"b\"":` + c.want + "}"; string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestSchemasRenameOnlyTheColumnsThatTheyMust(t *testing.T) {
	m := fixture.RealManifest(time.Second, fixture.Kinds())
	text := wire.SchemaOf(wire.Settings{Format: wire.Protobuf, Table: m.Descriptor(schema.OwnTable(0))})
	var names []string
	for _, match := range regexp.MustCompile(`(\w+) = \d+;`).FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	// The columns are km/h, km_h, KMH, 5.2m - 6.6m, 速度, say "\", pad, time_ and message.
	want := strings.Fields("km_h_2 km_h KMH_3 column_5_2m_6_6m column__ say_ pad_2 time__2 message")
	if got := names[len(names)-len(want):]; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
