package shape

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/tracekit/tracekit/internal/base/textfile"
	"github.com/tracekit/tracekit/internal/base/words"
)

// The limits count an alias as all that it stands for.
const (
	maxBytes  = 64 << 10
	maxValues = 2000
	maxDepth  = 16
)

var (
	sections   = []string{"topic", "key", "headers", "value"}
	jsonNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$`)
)

// parser notes each mistake and carries on, until a limit is passed.
type parser struct {
	checkTopic    func(string) error
	problems      Problems
	values, bytes int
	stopped       bool
}

// Parse reads a shape's text, and checks all that needs no dataset. checkTopic is the rule for a topic's name.
func Parse(text string, checkTopic func(string) error) (*File, error) {
	if len(text) > maxBytes {
		return nil, fmt.Errorf("the shape is larger than the limit of %d KiB: check that it is the right file",
			maxBytes>>10)
	}
	root, err := textfile.YAML([]byte(text))
	switch {
	case err != nil && strings.Contains(text, "${"):
		return nil, fmt.Errorf(`%w; within [ ] or { }, put "${column}" in quotes`, err)
	case err != nil:
		return nil, err
	case root == nil || root.Kind == yaml.MappingNode && len(root.Content) == 0:
		return nil, errors.New("the shape is empty: name a table, and under it any of topic, key, headers and value")
	}
	p := &parser{checkTopic: checkTopic}
	f := new(File)
	for _, e := range p.entries(root, "a shape") {
		f.Tables = append(f.Tables, p.table(e))
	}
	if err := p.problems.Err(); err != nil {
		return nil, err
	}
	return f, nil
}

// enter counts a node against the limits, and returns what it stands for. It returns nil once they are passed.
func (p *parser) enter(n *yaml.Node, depth int) *yaml.Node {
	target := cmp.Or(n.Alias, n)
	p.values++
	p.bytes += len(target.Value)
	switch {
	case p.stopped:
	case depth > maxDepth:
		p.problems.Add(n.Line, "values nest deeper than the limit of %d: flatten them", maxDepth)
	case p.values > maxValues || p.bytes > maxBytes:
		p.problems.Add(n.Line, "with its aliases written out, the shape passes the limit of %s names and values, "+
			"or of %d KiB: make it smaller", words.Number(maxValues), maxBytes>>10)
	default:
		return target
	}
	p.stopped = true
	return nil
}

// entry is a name in a mapping, with its value.
type entry struct {
	name string
	line int
	node *yaml.Node
}

// entries returns a mapping's entries in the file's order. what names the mapping in errors.
func (p *parser) entries(n *yaml.Node, what string) (list []entry) {
	n = cmp.Or(n.Alias, n)
	if n.Kind != yaml.MappingNode {
		p.problems.Add(n.Line, "%s takes lines of the form name: value", what)
		return nil
	}
	for pair := range slices.Chunk(n.Content, 2) {
		key := p.enter(pair[0], 0)
		switch {
		case key == nil:
			return nil
		case key.Kind != yaml.ScalarNode:
			p.problems.Add(key.Line, "a name cannot be a list or a mapping: write a column as $column or ${column}")
		case key.Tag == "!!merge":
			p.problems.Add(key.Line, "<< merges nothing here: write the fields out, or use an alias for the whole")
		case slices.ContainsFunc(list, func(e entry) bool { return e.name == key.Value }):
			p.problems.Add(key.Line, "%q comes twice: keep one", key.Value)
		default:
			list = append(list, entry{key.Value, key.Line, pair[1]})
		}
	}
	return list
}

func (p *parser) table(e entry) *Table {
	t := &Table{Name: e.name, Line: e.line}
	isMapping := cmp.Or(e.node.Alias, e.node).Kind == yaml.MappingNode
	if !isMapping {
		p.problems.Add(e.line, "%q must be a table's name, with any of topic, key, headers and value indented under it",
			e.name)
		return t
	}
	for _, section := range p.entries(e.node, "a table") {
		switch section.name {
		case "topic":
			t.Topic = p.topic(section.node)
		case "key":
			t.Key = p.text(section.node, "a key")
		case "headers":
			t.Headers = p.headers(section.node)
		case "value":
			t.Value = p.value(section.node, 0)
		default:
			p.problems.Add(section.line, "a table's shape has no %q: %s",
				section.name, words.Suggest(section.name, sections, "%s"))
		}
	}
	return t
}

func (p *parser) topic(n *yaml.Node) string {
	n = p.enter(n, 0)
	if n == nil {
		return ""
	}
	err := p.checkTopic(n.Value)
	if strings.Contains(n.Value, "$") {
		p.problems.Add(n.Line, "a topic cannot hold a column, since topics are made before the first message: "+
			"put the column into the key or a header")
	} else if err != nil {
		p.problems.Add(n.Line, "%v", err)
	}
	return n.Value
}

func (p *parser) headers(n *yaml.Node) (headers []*Node) {
	for _, e := range p.entries(n, "headers") {
		if err := CheckHeader(e.name); err != nil {
			p.problems.Add(e.line, "%v", err)
		}
		header := p.text(e.node, "a header")
		if header.Form == Null && header.Literal != "" {
			p.problems.Add(e.line, "the header %q is null: give it a value, or leave it out", e.name)
		}
		header.Name = e.name
		headers = append(headers, header)
	}
	return headers
}

// CheckHeader refuses a name that a user's header cannot have.
func CheckHeader(name string) error {
	switch {
	case name == "" || words.Printable(name) != name:
		return fmt.Errorf("%q cannot name a header: use printable characters", name)
	case name == "tracekit" || strings.HasPrefix(name, "tracekit-"):
		return fmt.Errorf("the header %q is kept for tracekit's stamps and heartbeats: choose another name", name)
	}
	return nil
}

// text reads a key or a header, in which even a number or a $column is text.
func (p *parser) text(n *yaml.Node, what string) *Node {
	node := p.value(n, 0)
	switch node.Form {
	case List, Object:
		p.problems.Add(node.Line, `%s is one text: join columns as in "${a}/${b}"`, what)
	case Bool, Number:
		return &Node{Form: Text, Line: node.Line, Parts: []Part{{Literal: cmp.Or(n.Alias, n).Value}}}
	case Column:
		node.Form = Text
	default:
	}
	return node
}

func (p *parser) value(n *yaml.Node, depth int) *Node {
	node := &Node{Line: n.Line}
	n = p.enter(n, depth)
	switch {
	case n == nil:
	case n.Kind == yaml.MappingNode:
		node.Form = Object
		for _, e := range p.entries(n, "an object") {
			member := p.value(e.node, depth+1)
			member.Name = e.name
			member.Line = e.line
			node.Items = append(node.Items, member)
		}
	case n.Kind == yaml.SequenceNode:
		node.Form = List
		for _, item := range n.Content {
			node.Items = append(node.Items, p.value(item, depth+1))
		}
	default:
		p.scalar(n, node)
	}
	return node
}

// scalar takes only what JSON would for a number. So 007, 0x1F and 2020-01-01 stay as they were written.
func (p *parser) scalar(n *yaml.Node, node *Node) {
	_, outOfRange := strconv.ParseFloat(n.Value, 64)
	switch tag := n.ShortTag(); {
	case n.Style&yaml.TaggedStyle != 0 && tag != "!!str":
		p.problems.Add(n.Line, "the tag %q means nothing here: leave it out, or put the text in quotes", tag)
	case tag == "!!null" && n.Value == "":
		p.problems.Add(n.Line, `a value is missing: write one, null or "", and quote a text that starts with #`)
	case tag == "!!null":
		node.Literal = "null"
	case tag == "!!bool":
		node.Form = Bool
		node.Literal = strings.ToLower(n.Value)
	case tag != "!!str" && jsonNumber.MatchString(n.Value) && outOfRange == nil:
		node.Form = Number
		node.Literal = n.Value
	default:
		var err error
		node.Form, node.Parts, err = parseText(n.Value)
		if err != nil {
			p.problems.Add(n.Line, "%v", err)
		}
	}
}
