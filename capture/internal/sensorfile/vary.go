package sensorfile

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/tracekit/tracekit/internal/base/words"
)

// maxVariants is the most datasets that one recipe may make.
const maxVariants = 1000

// Axis is one key of a recipe's vary, with the values that it takes.
type Axis struct {
	// Key is seed, or the path of a key in the sensors file, such as probes.share.
	Key    string
	values []*yaml.Node
}

// Variant is one combination of the axes' values.
type Variant struct {
	// Values has each axis's, as it was written.
	Values []string
	Seed   *uint64 // It is nil unless the seed varies.
	File   *File
}

// vary takes both probes.share: [...] and probes: {share: [...]}.
func (p *parser) vary(n *yaml.Node) (axes []Axis) {
	p.addAxes(n, nil, &axes)
	variants := 1
	for i, axis := range axes {
		line := axis.values[0].Line
		variants *= len(axis.values)
		top, _, _ := strings.Cut(axis.Key, ".")
		switch {
		case slices.ContainsFunc(axes[:i], func(other Axis) bool { return other.Key == axis.Key }):
			p.problems.add(line, "%s is varied twice: keep one list", axis.Key)
		case axis.Key == "seed":
			for _, value := range axis.values {
				p.seed(value)
			}
		case !slices.Contains(variable, top):
			p.problems.add(line, "%s cannot be varied on one simulation: %s",
				axis.Key, words.Suggest(top, append([]string{"seed"}, variable...), "%q"))
		}
		if variants > maxVariants {
			p.problems.add(n.Line, "vary has more than %s combinations, which is the limit", words.Number(maxVariants))
			return nil
		}
	}
	return axes
}

// variable has the keys of a sensors file under which a plain value can be varied.
var variable = []string{"period", "periods", "probes", "noise"}

func (p *parser) addAxes(n *yaml.Node, path []string, axes *[]Axis) {
	const maxDepth = 3
	n = p.follow(n)
	if n.Kind == yaml.MappingNode && len(path) < maxDepth {
		for i := 0; i+1 < len(n.Content) && !p.problems.full(); i += 2 {
			p.addAxes(n.Content[i+1], append(slices.Clip(path), n.Content[i].Value), axes)
		}
		return
	}
	axis := Axis{Key: strings.Join(path, ".")}
	if axis.Key == "share" { // Only probes have one.
		axis.Key = "probes.share"
	}
	for _, value := range p.list(n) {
		p.text(value, "a value of "+axis.Key)
		axis.values = append(axis.values, p.follow(value))
	}
	switch {
	case len(path) == 0 && len(axis.values) == 0:
	case len(path) == 0 || len(axis.values) == 0:
		p.problems.add(n.Line, "vary must give each key a list of values, as in seed: [1, 2, 3]")
	default:
		*axes = append(*axes, axis)
	}
}

// Variants returns the text under each combination of some axes' values. The last axis changes fastest.
func (t *Text) Variants(axes []Axis) ([]Variant, error) {
	var variants []Variant
	for _, values := range combinations(axes) {
		var v Variant
		changed := *t
		for i, value := range values {
			v.Values = append(v.Values, value.Value)
			if axes[i].Key == "seed" {
				v.Seed = new(new(parser).seed(value))
				continue
			}
			// The value's line is one of the recipe, and messages would give it as one of the sensors file.
			value = &yaml.Node{Kind: value.Kind, Tag: value.Tag, Value: value.Value}
			var fits bool
			changed.root, fits = withValue(changed.root, strings.Split(axes[i].Key, "."), value)
			if !fits {
				return nil, fmt.Errorf("vary cannot set %s, since %s gives a key above it a plain value: "+
					"write that out as keys", axes[i].Key, t.name)
			}
		}
		var err error
		v.File, err = changed.File()
		if err != nil {
			return nil, fmt.Errorf("with %s: %w", v.Describe(axes), err)
		}
		variants = append(variants, v)
	}
	return variants, nil
}

// Describe names each key and its value.
func (v Variant) Describe(axes []Axis) string {
	var pairs []string
	for i, axis := range axes {
		pairs = append(pairs, axis.Key+" "+v.Values[i])
	}
	return strings.Join(pairs, ", ")
}

func combinations(axes []Axis) [][]*yaml.Node {
	all := [][]*yaml.Node{nil}
	for _, axis := range axes {
		var longer [][]*yaml.Node
		for _, start := range all {
			for _, value := range axis.values {
				longer = append(longer, append(slices.Clip(start), value))
			}
		}
		all = longer
	}
	return all
}

// withValue returns a copy of a mapping, with a value under a path of keys. It shares what it does not change.
func withValue(n *yaml.Node, path []string, value *yaml.Node) (_ *yaml.Node, fits bool) {
	if len(path) == 0 {
		return value, true
	}
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	if n.Kind != yaml.MappingNode && !isEmpty(n) {
		return nil, false
	}
	changed := &yaml.Node{Kind: yaml.MappingNode, Line: n.Line, Content: slices.Clone(n.Content)}
	if !hasKey(changed, path[0]) {
		key := &yaml.Node{Kind: yaml.ScalarNode, Value: path[0]}
		changed.Content = append(changed.Content, key, &yaml.Node{Kind: yaml.MappingNode})
	}
	i := indexOf(changed, path[0])
	changed.Content[i], fits = withValue(changed.Content[i], path[1:], value)
	return changed, fits
}

// Period returns the truth's period, or 0 for the default.
func (f *File) Period() time.Duration { return f.period.value }

// WithPeriod returns a copy of the file with another period for the truth.
func (f *File) WithPeriod(period time.Duration) *File {
	changed := *f
	changed.period.value = period
	return &changed
}
