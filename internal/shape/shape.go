// Package shape reads the files that give messages a user's own form, and checks them against a dataset's tables.
// Package wire turns a shape into bytes. docs/shapes.md describes the files.
package shape

import (
	"errors"
	"fmt"
	"strings"
)

// File has the shapes of some tables. A nil File has none.
type File struct{ Tables []*Table }

// Table is the shape of one table's messages. What is empty or nil stays as it is without a shape.
type Table struct {
	Name  string
	Line  int
	Topic string
	// Key and each of Headers is Text. The key may also be Null.
	Key     *Node
	Headers []*Node
	Value   *Node
}

// Form says what a node is.
type Form uint8

// The forms. The first three are constants, whose JSON is in Literal.
const (
	Null Form = iota
	Bool
	Number
	Text   // Parts, one after the other
	Column // the one Ref in Parts, with its type
	List   // Items
	Object // Items, each with a Name
)

// Node is a value, or a part of one.
type Node struct {
	Form    Form
	Line    int
	Name    string
	Literal string
	Parts   []Part
	Items   []*Node
}

// Part is a piece of a text: a column's value or, where Ref is nil, Literal.
type Part struct {
	Literal string
	Ref     *Ref
}

// Ref names a column. Convert changes its values, and Spell then writes them as text. Either may be empty.
type Ref struct {
	Name           string
	Convert, Spell Filter
}

// Table returns the shape of a table, which is empty if the file has none.
func (f *File) Table(name string) *Table {
	if f != nil {
		for _, t := range f.Tables {
			if t.Name == name {
				return t
			}
		}
	}
	return &Table{}
}

// Uses reports whether a node, which may be nil, holds a column anywhere.
func (n *Node) Uses(column string) (uses bool) {
	n.eachRef(func(_ *Node, r *Ref) { uses = uses || r.Name == column })
	return uses
}

func (n *Node) eachRef(visit func(*Node, *Ref)) {
	if n == nil {
		return
	}
	for _, part := range n.Parts {
		if part.Ref != nil {
			visit(n, part.Ref)
		}
	}
	for _, item := range n.Items {
		item.eachRef(visit)
	}
}

// Fingerprint is the same for shapes that differ only in comments and layout, and empty for an empty shape.
// Checkpoints store its hash, so its form must not change.
func (t *Table) Fingerprint() string {
	var b strings.Builder
	if t.Topic != "" {
		fmt.Fprintf(&b, "topic %q", t.Topic)
	}
	t.Key.describe(&b, "key")
	for _, header := range t.Headers {
		header.describe(&b, "header")
	}
	t.Value.describe(&b, "value")
	return b.String()
}

func (n *Node) describe(b *strings.Builder, role string) {
	if n == nil {
		return
	}
	fmt.Fprintf(b, "(%s %d %q %q", role, n.Form, n.Name, n.Literal)
	for _, part := range n.Parts {
		if r := part.Ref; r != nil {
			fmt.Fprintf(b, " $%q|%s|%s", r.Name, r.Convert, r.Spell)
		} else {
			fmt.Fprintf(b, " %q", part.Literal)
		}
	}
	for _, item := range n.Items {
		item.describe(b, "item")
	}
	b.WriteString(")")
}

// Problems collects mistakes, so that a user learns of several at once.
type Problems struct{ list []error }

// Add notes a mistake on a line of the shape.
func (p *Problems) Add(line int, format string, args ...any) {
	const most = 20
	if len(p.list) < most {
		p.list = append(p.list, fmt.Errorf("line %d of the shape: %s", line, fmt.Sprintf(format, args...)))
	}
}

// Err returns the mistakes, one on each line, or nil.
func (p *Problems) Err() error { return errors.Join(p.list...) }
