package wire

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	"github.com/tracekit/tracekit/internal/shape"
	"github.com/tracekit/tracekit/schema"
)

// valueType is the type that Avro and Protobuf give to a node of a shape.
type valueType struct {
	// form is Null, List, Object, or Column for every single value.
	form     shape.Form
	kind     schema.Kind
	nullable bool
	// item is nil in a list that is empty.
	item    *valueType
	members []*valueType
	// name is a member's, and record is that of an object's Avro record or Protobuf message.
	name, record string
	line         int
}

// typeOfShape returns the type of a whole value. It notes the lists whose items have none in common.
func typeOfShape(s Settings, problems *shape.Problems) *valueType {
	t := typeOf(s.Shape, s, problems)
	t.nameRecords(s.Table.Record, map[string]bool{})
	return t
}

func typeOf(n *shape.Node, s Settings, problems *shape.Problems) *valueType {
	t := &valueType{form: n.Form, name: n.Name, line: n.Line}
	switch n.Form {
	case shape.Null:
	case shape.Object:
		for _, member := range n.Items {
			t.members = append(t.members, typeOf(member, s, problems))
		}
	case shape.List:
		for _, item := range n.Items {
			common, ok := unite(t.item, typeOf(item, s, problems))
			if !ok {
				problems.Add(item.Line, "this list mixes types, which %s cannot express: "+
					"make its items alike, or make it an object", s.Format)
				break
			}
			t.item = common
		}
	case shape.Text:
		t.form = shape.Column
		t.kind = schema.Text
		t.nullable = NewText(n, s.Table).isNullable()
	default:
		c := sourceOf(n, s.Table).yields
		t.form = shape.Column
		t.kind = sentKind(c.Kind)
		t.nullable = c.Nullable
		if c.List {
			t.form = shape.List
			t.item = &valueType{form: shape.Column, kind: t.kind, nullable: c.NullItems, line: n.Line}
		}
	}
	return t
}

// sentKind gives one name to the kinds that Avro and Protobuf do not tell apart.
func sentKind(k schema.Kind) schema.Kind {
	switch k {
	case schema.Decimal:
		return schema.Double
	case schema.JSON:
		return schema.Text
	default:
		return k
	}
}

// numberKinds has each kind after those that it can stand in for.
var numberKinds = []schema.Kind{schema.Int, schema.Long, schema.Double}

// unite returns a type that holds the values of two others, of which either may be nil.
func unite(a, b *valueType) (common *valueType, ok bool) {
	if a == nil || b == nil {
		return cmp.Or(a, b), true
	}
	if a.form == shape.Null {
		a, b = b, a
	}
	common = new(*a)
	common.nullable = a.nullable || b.nullable
	switch {
	case b.form == shape.Null:
		common.nullable = a.form != shape.Null
		return common, true
	case a.form != b.form || len(a.members) != len(b.members):
		return nil, false
	case a.form == shape.List:
		common.item, ok = unite(a.item, b.item)
		return common, ok
	case a.kind != b.kind:
		first, second := slices.Index(numberKinds, a.kind), slices.Index(numberKinds, b.kind)
		common.kind = numberKinds[max(first, second, 0)]
		return common, first >= 0 && second >= 0
	}
	common.members = nil
	for i, member := range a.members {
		united, ok := unite(member, b.members[i])
		if !ok || member.name != b.members[i].name {
			return nil, false
		}
		common.members = append(common.members, united)
	}
	return common, true
}

// nameRecords names each object after its path, with a number where two paths read the same.
func (t *valueType) nameRecords(path string, taken map[string]bool) {
	if t.form == shape.Object {
		t.record = path
		for n := 2; taken[t.record]; n++ {
			t.record = path + "_" + strconv.Itoa(n)
		}
		taken[t.record] = true
	}
	if t.item != nil {
		t.item.nameRecords(path, taken)
	}
	for _, member := range t.members {
		member.nameRecords(path+"_"+member.name, taken)
	}
}

// each visits a type, and then all those within it.
func (t *valueType) each(visit func(*valueType)) {
	visit(t)
	if t.item != nil {
		t.item.each(visit)
	}
	for _, member := range t.members {
		member.each(visit)
	}
}

var isFieldName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`).MatchString

// checkShape returns all that keeps a format from expressing a shape's value.
func checkShape(s Settings) error {
	var problems shape.Problems
	root := s.Shape
	binary := IsBinary(s.Format)
	switch {
	case codecs[s.Format].newShaped == nil:
		problems.Add(root.Line, "the format %s has fixed values: choose another, or leave value out", s.Format)
	case binary && root.Form != shape.Object:
		problems.Add(root.Line, "in %s a value is a record: give it named fields", s.Format)
	case s.Pad > 0 && (root.Form != shape.Object || len(root.Items) == 0):
		problems.Add(root.Line, "--pad adds a field to the value's own: give it named fields")
	case binary:
		typeOfShape(s, &problems).each(func(t *valueType) { checkType(t, s.Format, &problems) })
	}
	for _, member := range root.Items {
		if s.Pad > 0 && (member.Name == "pad" || s.Format == Protobuf && likeness(member.Name) == "pad") {
			problems.Add(member.Line, "--pad adds a field named pad: rename this one")
		}
	}
	return problems.Err()
}

func checkType(t *valueType, format string, problems *shape.Problems) {
	if t.form == shape.List && t.item == nil {
		problems.Add(t.line, "an empty list has no type, which %s needs: give it an item, or leave it out", format)
	}
	for _, member := range t.members {
		if !isFieldName(member.name) {
			problems.Add(member.line, "%q cannot name a field in %s: use ASCII letters, digits and underscores, "+
				"as in %s", member.name, format, identifierFor(member.name))
		}
	}
	if format == Protobuf {
		checkProtobufType(t, problems)
	}
}

// writer appends one part of a shaped value in a binary format.
type writer func(dst []byte, rows Rows, row int, millis int64) []byte

// Append makes the writer of a whole value an Encoder.
func (w writer) Append(dst []byte, rows Rows, row int, millis int64) []byte {
	return w(dst, rows, row, millis)
}

// sequence writes some bytes, and then what each of some writers does.
func sequence(opening []byte, writers ...writer) writer {
	return func(dst []byte, rows Rows, row int, millis int64) []byte {
		dst = append(dst, opening...)
		for _, write := range writers {
			dst = write(dst, rows, row, millis)
		}
		return dst
	}
}

// orElse writes some bytes in place of a value that is null.
func orElse(write writer, n *shape.Node, d *schema.Descriptor, null []byte) writer {
	if len(n.Parts) != 1 || n.Parts[0].Ref == nil {
		return write
	}
	s := newSource(n.Parts[0].Ref, d)
	if !s.yields.Nullable {
		return write
	}
	return func(dst []byte, rows Rows, row int, millis int64) []byte {
		if s.isNull(rows, row) {
			return append(dst, null...)
		}
		return write(dst, rows, row, millis)
	}
}
