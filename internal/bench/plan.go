package bench

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/tracekit/tracekit/internal/base/textfile"
	"github.com/tracekit/tracekit/internal/base/words"
)

const (
	maxPlanBytes = 1 << 20
	// MaxRuns bounds a plan's cases times its repeats.
	MaxRuns = 10_000
)

// CommandLineOnly names what people may look for among a plan's settings.
var CommandLineOnly = []string{"dataset", "to", "via", "config", "user", "topic-prefix", "keep-topics", "output", "json", "find-max", "bound", "digest"}

// Plan is settings to compare. docs/bench.md gives its file.
type Plan struct {
	Title   string  `json:"-"`
	Repeats int     `json:"repeats"`
	Trials  []Trial `json:"cases"`
	// Varied names the settings that differ between trials.
	Varied []string `json:"varied,omitempty"`
}

// Trial is the settings of one case.
type Trial struct {
	Name     string   `json:"name"`
	Settings Settings `json:"settings"`
}

// Interleave orders the repeats so that a machine's drift favours no item: forwards, then backwards, and so on.
func Interleave[T any](items []T, repeats int) (order []T) {
	items = slices.Clone(items)
	for range repeats {
		order = append(order, items...)
		slices.Reverse(items)
	}
	return order
}

// ReadPlan reads a plan, and has check look at each setting.
func ReadPlan(path string, check func(name, value string) error) (*Plan, error) {
	data, err := textfile.Read(path, "plan", maxPlanBytes)
	if err != nil {
		return nil, err
	}
	plan, err := parsePlan(data, check)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return plan, nil
}

type planParser struct {
	Plan
	check func(name, value string) error
	base  Settings
	cases []Trial
	axes  []entry
}

// entry is a key and its value.
type entry struct {
	key  string
	node *yaml.Node
}

func parsePlan(data []byte, check func(name, value string) error) (*Plan, error) {
	root, err := textfile.YAML(data)
	if err != nil {
		return nil, err
	} else if root == nil {
		return nil, errors.New("it is empty: write settings, and a matrix or cases, as the plans in examples/ do")
	}
	p := &planParser{Plan: Plan{Repeats: 1}, check: check, base: Settings{}}
	sections := map[string]func(*yaml.Node) error{
		"title":    func(n *yaml.Node) (err error) { p.Title, err = scalar(n, "title"); return err },
		"repeats":  p.repeats,
		"settings": func(n *yaml.Node) error { return p.settings(n, "settings", p.base, nil) },
		"matrix":   func(n *yaml.Node) (err error) { p.axes, err = entries(n, "matrix"); return err },
		"cases":    p.readCases,
	}
	top, err := entries(root, "a plan")
	if slices.ContainsFunc(top, func(e entry) bool { return e.node.Value == recordKind }) {
		return nil, errors.New("it is a result: repeat it with --rerun")
	}
	err = cmp.Or(err, checkCommas(root))
	for _, e := range top {
		switch read := sections[e.key]; {
		case read != nil:
			err = errors.Join(err, read(e.node))
		case slices.Contains(CommandLineOnly, e.key):
			err = errors.Join(err, at(e.node, "%s is no part of a plan: give it on the command line", e.key))
		case check(e.key, "") == nil || e.node.Kind == yaml.ScalarNode && check(e.key, e.node.Value) == nil:
			err = errors.Join(err, at(e.node, "%s is a flag: indent it under settings", e.key))
		default:
			hint := words.Suggest(e.key, slices.Sorted(maps.Keys(sections)), "%s")
			err = errors.Join(err, at(e.node, "a plan has no key %q: %s", e.key, hint))
		}
	}
	if err != nil {
		return nil, err
	}
	return &p.Plan, p.expand()
}

func at(n *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("line %d: "+format, append([]any{n.Line}, args...)...)
}

// checkCommas refuses 16,384 between brackets, where YAML reads two numbers. [100,200] is taken as it stands.
func checkCommas(n *yaml.Node) error {
	spaced, suspect := n.Kind == yaml.MappingNode, (*yaml.Node)(nil)
	for i, item := range n.Content {
		if err := checkCommas(item); err != nil {
			return err
		}
		if i == 0 || n.Style&yaml.FlowStyle == 0 {
			continue
		}
		before := n.Content[i-1]
		if item.Line != before.Line || item.Column != before.Column+len(before.Value)+1 {
			spaced = true
		} else if thousands.MatchString(before.Value + "," + item.Value) {
			spaced, suspect = spaced || item.Value[0] == '0', item
		}
	}
	if spaced && suspect != nil {
		return at(suspect, "between brackets a comma parts values: write numbers without one, and put a space after those that part")
	}
	return nil
}

var thousands = regexp.MustCompile(`^\d{1,3},\d{3}(\D|$)`)

func resolved(n *yaml.Node) *yaml.Node { return cmp.Or(n.Alias, n) }

// entries returns a mapping's in the file's order, with merge keys applied.
func entries(n *yaml.Node, what string) (list []entry, err error) {
	var mapping map[string]yaml.Node
	if n = resolved(n); n.Kind != yaml.MappingNode && n.Tag != "!!null" {
		return nil, at(n, "%s takes lines of the form name: value", what)
	} else if err := n.Decode(&mapping); err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "yaml: unmarshal errors:\n  "))
	}
	for key, value := range mapping {
		list = append(list, entry{strings.TrimPrefix(key, "--"), &value})
	}
	slices.SortFunc(list, func(a, b entry) int {
		return cmp.Or(a.node.Line-b.node.Line, a.node.Column-b.node.Column, strings.Compare(a.key, b.key))
	})
	return list, nil
}

func scalar(n *yaml.Node, what string) (string, error) {
	switch n = resolved(n); {
	case n.Tag == "!!null":
		return "", at(n, "%s has no value: give it one, or leave it out", what)
	case n.Kind == yaml.SequenceNode && what == "only":
		var names []string
		for _, item := range n.Content {
			names = append(names, item.Value)
		}
		return strings.Join(names, ","), nil
	case n.Kind != yaml.ScalarNode:
		return "", at(n, "%s takes one value; several go under matrix", what)
	}
	return n.Value, nil
}

func (p *planParser) repeats(n *yaml.Node) (err error) {
	if p.Repeats, err = strconv.Atoi(resolved(n).Value); err != nil || p.Repeats < 1 || p.Repeats > MaxRuns {
		return at(n, "repeats is a whole number from 1 to %s", words.Number(MaxRuns))
	}
	return nil
}

func (p *planParser) value(name string, n *yaml.Node) (string, error) {
	value, err := scalar(n, name)
	if err != nil {
		return "", err
	}
	if err := p.check(name, value); err != nil {
		return "", at(n, "%w", err)
	}
	return value, nil
}

// settings reads a mapping of flags. Where name is not nil, the key "name" goes there.
func (p *planParser) settings(n *yaml.Node, what string, into Settings, name *string) error {
	list, err := entries(n, what)
	for i := 0; err == nil && i < len(list); i++ {
		if e := list[i]; e.key == "name" && name != nil {
			*name, err = scalar(e.node, "name")
		} else {
			into[e.key], err = p.value(e.key, e.node)
		}
	}
	return err
}

func (p *planParser) readCases(n *yaml.Node) error {
	if n = resolved(n); n.Kind != yaml.SequenceNode || len(n.Content) > MaxRuns {
		return at(n, "cases is a list of up to %s: start each with a dash", words.Number(MaxRuns))
	}
	names := map[string]bool{}
	for i, item := range n.Content {
		t := Trial{Name: fmt.Sprintf("case %d", i+1), Settings: Settings{}}
		if err := p.settings(item, "a case", t.Settings, &t.Name); err != nil {
			return err
		}
		if names[t.Name] {
			return at(item, "an earlier case has the name %q: give each its own", t.Name)
		}
		names[t.Name], p.cases = true, append(p.cases, t)
		p.Varied = slices.AppendSeq(p.Varied, maps.Keys(t.Settings))
	}
	return nil
}

// expand crosses the cases with each axis of the matrix.
func (p *planParser) expand() error {
	if p.Trials = p.cases; len(p.cases) == 0 {
		p.Trials = []Trial{{}}
	}
	for i, t := range p.Trials {
		p.Trials[i].Settings = maps.Clone(p.base)
		maps.Copy(p.Trials[i].Settings, t.Settings)
	}
	for _, axis := range p.axes {
		if slices.Contains(p.Varied, axis.key) {
			return at(axis.node, "%s is both in the matrix and in a case: keep one", axis.key)
		}
		values := []*yaml.Node{axis.node}
		if list := resolved(axis.node); list.Kind == yaml.SequenceNode {
			values = list.Content
		}
		if len(values) == 0 || len(values)*len(p.Trials) > MaxRuns {
			return at(axis.node, "the matrix must give from 1 to %s cases", words.Number(MaxRuns))
		}
		var texts []string
		for _, n := range values {
			value, err := p.value(axis.key, n)
			if err != nil {
				return err
			} else if slices.Contains(texts, value) {
				return at(n, "%s has %s twice: keep one, and see repeats", axis.key, value)
			}
			texts = append(texts, value)
		}
		var crossed []Trial
		for _, t := range p.Trials {
			for _, value := range texts {
				settings := maps.Clone(t.Settings)
				settings[axis.key] = value
				crossed = append(crossed, Trial{strings.TrimSpace(t.Name + " " + axis.key + "=" + value), settings})
			}
		}
		p.Trials, p.Varied = crossed, append(p.Varied, axis.key)
	}
	return nil
}
