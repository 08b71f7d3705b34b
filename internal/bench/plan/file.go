package plan

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/tracekit/tracekit/internal/base/textfile"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/setting"
)

const maxFileBytes = 1 << 20

// ResultKind marks a result file. It is here so that a result which is given as a plan gets a helpful error.
const ResultKind = "tracekit result"

var sections = []string{"cases", "matrix", "repeats", "settings", "title"}

// Read reads a plan's file, and checks each setting on its own.
func Read(path string) (*Plan, error) {
	data, err := textfile.Read(path, "plan", maxFileBytes)
	if err != nil {
		return nil, err
	}
	plan, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return plan, nil
}

// parser collects the sections of a file, which may come in any order.
type parser struct {
	plan   Plan
	shared Values
	matrix []entry
}

func parse(data []byte) (*Plan, error) {
	root, err := textfile.YAML(data)
	if err != nil {
		return nil, err
	}
	if root == nil {
		return nil, errors.New("it is empty: write settings, and a matrix or cases, as the plans in examples/ do")
	}
	top, err := entries(root, "a plan")
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(top, func(e entry) bool { return e.node.Value == ResultKind }) {
		return nil, errors.New("it is a result: repeat it with --rerun")
	}
	p := &parser{plan: Plan{Repeats: 1}, shared: Values{}}
	for _, e := range top {
		err = errors.Join(err, p.readSection(e))
	}
	if err != nil {
		return nil, err
	}
	return p.expand()
}

func (p *parser) readSection(e entry) (err error) {
	switch e.key {
	case "title":
		p.plan.Title, err = scalar(e.node, "title")
	case "repeats":
		err = p.readRepeats(e.node)
	case "settings":
		err = p.readSettings(e.node, "settings", p.shared, nil)
	case "matrix":
		p.matrix, err = entries(e.node, "matrix")
	case "cases":
		err = p.readCases(e.node)
	default:
		err = p.explainUnknown(e)
	}
	return err
}

// explainUnknown says where a key belongs that is no section.
func (p *parser) explainUnknown(e entry) error {
	switch {
	case slices.Contains(commandLineOnly, e.key):
		return errorAt(e.node, "%s is no part of a plan: give it on the command line", e.key)
	case check(e.key, "") == nil || e.node.Kind == yaml.ScalarNode && check(e.key, e.node.Value) == nil:
		return errorAt(e.node, "%s is a flag: indent it under settings", e.key)
	}
	return errorAt(e.node, "a plan has no key %q: %s", e.key, words.Suggest(e.key, sections, "%s"))
}

func (p *parser) readRepeats(n *yaml.Node) error {
	repeats, err := strconv.Atoi(resolved(n).Value)
	if err != nil || repeats < 1 || repeats > MaxRuns {
		return errorAt(n, "repeats is a whole number from 1 to %s", words.Number(MaxRuns))
	}
	p.plan.Repeats = repeats
	return nil
}

// readValue returns the text of a setting, once it has been checked.
func (p *parser) readValue(name string, n *yaml.Node) (string, error) {
	value, err := scalar(n, name)
	if err != nil {
		return "", err
	}
	if err := check(name, value); err != nil {
		return "", errorAt(n, "%w", err)
	}
	return value, nil
}

// readSettings reads a mapping of settings. Where name is not nil, the key "name" goes there.
func (p *parser) readSettings(n *yaml.Node, what string, into Values, name *string) error {
	list, err := entries(n, what)
	if err != nil {
		return err
	}
	for _, e := range list {
		if e.key == "name" && name != nil {
			*name, err = scalar(e.node, "name")
		} else {
			into[e.key], err = p.readValue(e.key, e.node)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) readCases(n *yaml.Node) error {
	n = resolved(n)
	if n.Kind != yaml.SequenceNode || len(n.Content) > MaxRuns {
		return errorAt(n, "cases is a list of up to %s: start each with a dash", words.Number(MaxRuns))
	}
	names := map[string]bool{}
	for i, item := range n.Content {
		c := Case{Name: fmt.Sprintf("case %d", i+1), Settings: Values{}}
		if err := p.readSettings(item, "a case", c.Settings, &c.Name); err != nil {
			return err
		}
		if names[c.Name] {
			return errorAt(item, "an earlier case has the name %q: give each its own", c.Name)
		}
		names[c.Name] = true
		p.plan.Cases = append(p.plan.Cases, c)
		p.plan.Varied = slices.AppendSeq(p.plan.Varied, maps.Keys(c.Settings))
	}
	return nil
}

// expand gives each case the shared settings, and crosses the cases with each axis of the matrix.
func (p *parser) expand() (*Plan, error) {
	plan := &p.plan
	if len(plan.Cases) == 0 {
		plan.Cases = []Case{{}}
	}
	for i, c := range plan.Cases {
		settings := maps.Clone(p.shared)
		maps.Copy(settings, c.Settings)
		plan.Cases[i].Settings = settings
	}
	for _, axis := range p.matrix {
		values, err := p.readAxis(axis)
		if err != nil {
			return nil, err
		}
		plan.Cases = cross(plan.Cases, axis.key, values)
		plan.Varied = append(plan.Varied, axis.key)
	}
	return plan, storeShapes(plan.Cases)
}

// storeShapes replaces the paths of shape files with their text, since a result must hold all that it takes to rerun.
func storeShapes(cases []Case) (err error) {
	for _, c := range cases {
		if given := c.Settings["shape"]; given != "" && err == nil {
			c.Settings["shape"], err = setting.StoredShape(given)
		}
	}
	return err
}

func (p *parser) readAxis(axis entry) ([]string, error) {
	if slices.Contains(p.plan.Varied, axis.key) {
		return nil, errorAt(axis.node, "%s is both in the matrix and in a case: keep one", axis.key)
	}
	nodes := []*yaml.Node{axis.node}
	if list := resolved(axis.node); list.Kind == yaml.SequenceNode {
		nodes = list.Content
	}
	if len(nodes) == 0 || len(nodes)*len(p.plan.Cases) > MaxRuns {
		return nil, errorAt(axis.node, "the matrix must give from 1 to %s cases", words.Number(MaxRuns))
	}
	var values []string
	for _, n := range nodes {
		value, err := p.readValue(axis.key, n)
		if err != nil {
			return nil, err
		}
		if slices.Contains(values, value) {
			return nil, errorAt(n, "%s has %s twice: keep one, and see repeats", axis.key, value)
		}
		values = append(values, value)
	}
	return values, nil
}

// cross returns a copy of each case for each value of a setting.
func cross(cases []Case, name string, values []string) []Case {
	var crossed []Case
	for _, c := range cases {
		for _, value := range values {
			settings := maps.Clone(c.Settings)
			settings[name] = value
			crossed = append(crossed, Case{strings.TrimSpace(c.Name + " " + name + "=" + value), settings})
		}
	}
	return crossed
}
