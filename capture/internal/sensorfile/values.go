package sensorfile

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/internal/base/words"
)

// parser walks YAML nodes itself, in place of decoding into structs. That
// keeps the line of every value, and ids such as 007 or 1.10 as written.
type parser struct {
	problems problems
	values   int // read so far
}

// fields maps each valid key to what reads its value.
type fields map[string]func(*yaml.Node)

// follow resolves an alias, and gives up once aliases have multiplied the file past the limit.
func (p *parser) follow(n *yaml.Node) *yaml.Node {
	p.values++
	if p.values > maxValues {
		p.problems.add(0, "with its aliases it holds more than %s values, which is the limit", words.Number(maxValues))
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}
	}
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func isEmpty(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Tag == "!!null" }

// mapping reads the keys of n, and returns the lines of those that it has.
func (p *parser) mapping(n *yaml.Node, what string, valid fields) map[string]int {
	seen := map[string]int{}
	p.readKeys(n, what, valid, seen, 0)
	return seen
}

func (p *parser) readKeys(n *yaml.Node, what string, valid fields, seen map[string]int, mergeDepth int) {
	const maxMergeDepth = 16
	keys := func() []string { return slices.Sorted(maps.Keys(valid)) }
	n = p.follow(n)
	switch {
	case isEmpty(n) || p.problems.full():
		return
	case n.Kind != yaml.MappingNode || mergeDepth > maxMergeDepth:
		p.problems.add(n.Line, "%s must be a set of key: value pairs, with keys from %s",
			what, strings.Join(keys(), ", "))
		return
	}
	var merged []*yaml.Node
	for i := 0; i+1 < len(n.Content); i += 2 {
		key := p.follow(n.Content[i])
		value := n.Content[i+1]
		read, known := valid[key.Value]
		switch first, repeated := seen[key.Value]; {
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.Tag == "!!merge":
			merged = append(merged, value)
		case p.problems.full():
			return
		case !known:
			p.problems.add(key.Line, "unknown key %q in %s%s", key.Value, what, hint(key.Value, keys()))
		case !repeated:
			seen[key.Value] = key.Line
			read(value)
		case mergeDepth == 0:
			p.problems.add(key.Line, "%s was already given on line %d: keep one", key.Value, first)
		}
	}
	for _, other := range merged {
		p.readKeys(other, what, valid, seen, mergeDepth+1)
	}
}

// hint ends the message about an unknown key.
func hint(key string, valid []string) string {
	switch name, _, glued := strings.Cut(key, ":"); {
	case glued && slices.Contains(valid, name):
		return ": put a space after the colon"
	case key != "" && strings.Trim(key, "0123456789") == "":
		return ": write decimals with a point, not a comma"
	}
	return ": " + words.Suggest(key, valid, "%q")
}

// list returns the items of n. A single item needs no brackets.
func (p *parser) list(n *yaml.Node) []*yaml.Node {
	n = p.follow(n)
	switch {
	case n.Kind == yaml.SequenceNode:
		return n.Content
	case isEmpty(n):
		return nil
	}
	return []*yaml.Node{n}
}

func (p *parser) text(n *yaml.Node, what string) located[string] {
	line := n.Line
	n = p.follow(n)
	switch {
	case n.Kind != yaml.ScalarNode:
		p.problems.add(line, "%s must be plain text: put it in quotes", what)
	case n.Value == "" || isEmpty(n):
		p.problems.add(line, "%s is empty: give it a value, in quotes if it starts with # or is the word null", what)
	case len(n.Value) > maxIDBytes:
		p.problems.add(line, "%s is longer than the limit of %d bytes", what, maxIDBytes)
	default:
		return located[string]{n.Value, line}
	}
	return located[string]{line: line}
}

func (p *parser) texts(n *yaml.Node, what string) []located[string] {
	var texts []located[string]
	for _, item := range p.list(n) {
		texts = append(texts, p.text(item, "an entry of "+what))
		if p.problems.full() {
			break
		}
	}
	if len(texts) == 0 {
		p.problems.add(n.Line, "%s is empty: list some, or leave the key out", what)
	}
	return texts
}

var (
	decimal      = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)
	decimalComma = regexp.MustCompile(`^[-+]?\d+,\d+$`)
)

// number reads a decimal number within bounds, which may be followed by its unit.
func (p *parser) number(n *yaml.Node, what, unit string, least, most float64) float64 {
	text := p.text(n, what)
	digits := strings.TrimSpace(strings.TrimSuffix(strings.ReplaceAll(text.value, "−", "-"), unit))
	percent := unit == "%" && strings.HasSuffix(text.value, unit)
	value, _ := strconv.ParseFloat(digits, 64)
	if percent { // Moving the point, unlike dividing, makes 7% the very same double as 0.07.
		value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'f', -1, 64)+"e-2", 64)
	}
	switch {
	case text.value == "":
	case decimalComma.MatchString(digits):
		p.problems.add(text.line, "%s is %s: write decimals with a point, and no separator for thousands",
			what, text.value)
	case !decimal.MatchString(digits):
		p.problems.add(text.line, "%s must be a number, not %q", what, text.value)
	case value >= least && value <= most && !math.IsInf(value, 0):
		return value
	case unit == "%" && most > 1:
		p.problems.add(text.line, "%s is %s: write a share from %g%% to %g%%", what, text.value, 100*least, 100*most)
	case unit == "%":
		p.problems.add(text.line, "%s is %s: write a share from 0 to 1, such as 0.2 or 20%%", what, text.value)
	default:
		p.problems.add(text.line, "%s is %s: it must be from %g to %g", what, text.value, least, most)
	}
	return least
}

// into returns a field that stores a number.
func (p *parser) into(target *float64, what, unit string, least, most float64) func(*yaml.Node) {
	return func(n *yaml.Node) { *target = p.number(n, what, unit, least, most) }
}

func (p *parser) share(target *float64, what string) func(*yaml.Node) {
	return p.into(target, what, "%", 0, 1)
}

// duration reads a time within bounds.
func (p *parser) duration(n *yaml.Node, what string, least, most time.Duration) located[time.Duration] {
	text := p.text(n, what)
	value, err := simtime.Parse(text.value)
	switch {
	case text.value == "", err == nil && value >= least && value <= most:
	case most == simtime.Max:
		p.problems.add(text.line, "%s is %q: write a simulation time, such as 300, 5m or 09:05", what, text.value)
	default:
		p.problems.add(text.line, "%s is %q: write a time from %s to %gh, such as %s",
			what, text.value, least, most.Hours(), examples[least])
	}
	return located[time.Duration]{value, text.line}
}

// millis returns a field that stores a time in milliseconds.
func (p *parser) millis(target *int64, what string, least, most time.Duration) func(*yaml.Node) {
	return func(n *yaml.Node) { *target = p.duration(n, what, least, most).value.Milliseconds() }
}

// examples has times to suggest, by the least that is allowed.
var examples = map[time.Duration]string{0: "60s", time.Millisecond: "1s or 500ms", time.Second: "90s or 5m"}

// choose reads one of some words, and returns what it stands for.
func choose[T any](p *parser, n *yaml.Node, what string, valid map[string]T) (chosen T, known bool) {
	text := p.text(n, what)
	chosen, known = valid[text.value]
	if !known && text.value != "" {
		p.problems.add(text.line, "%q cannot be %s: %s",
			text.value, what, words.Suggest(text.value, slices.Sorted(maps.Keys(valid)), "%q"))
	}
	return chosen, known
}

// degrees reads some angles, as a list or as one text with commas.
func (p *parser) degrees(n *yaml.Node, what string) (degrees []float64) {
	for _, text := range p.texts(n, what) {
		for part := range strings.SplitSeq(text.value, ",") {
			number := &yaml.Node{Kind: yaml.ScalarNode, Value: part, Line: text.line}
			degrees = append(degrees, p.number(number, "an entry of "+what, "°", -1e7, 1e7))
		}
	}
	return degrees
}
