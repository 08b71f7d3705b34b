package shape

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tracekit/tracekit/internal/base/words"
)

// Filter changes a column's values.
type Filter string

// The filters. The first four convert a number or a time, and the others give text.
const (
	MPH        Filter = "mph"
	MPS        Filter = "mps"
	EpochMS    Filter = "epoch_ms"
	EpochS     Filter = "epoch_s"
	AsText     Filter = "text"
	URN        Filter = "urn"
	FIWAREType Filter = "fiware_type"
)

var (
	converters = []string{string(MPH), string(MPS), string(EpochMS), string(EpochS)}
	spellers   = []string{string(AsText), string(URN), string(FIWAREType)}
)

// parseText reads a scalar that is no number, boolean or null. Its form is Text or Column.
func parseText(text string) (Form, []Part, error) {
	if len(text) > 1 && text[0] == '$' && text[1] != '{' && text[1] != '$' {
		return Column, []Part{{Ref: &Ref{Name: text[1:]}}}, nil
	}
	var parts []Part
	for rest := text; rest != ""; {
		part, tail, err := cutPart(rest)
		if err != nil {
			return Text, nil, fmt.Errorf("in %.60q, %w", text, err)
		}
		parts = append(parts, part)
		rest = tail
	}
	if len(parts) == 1 && parts[0].Ref != nil && parts[0].Ref.Convert != "" && parts[0].Ref.Spell == "" {
		return Column, parts, nil
	}
	return Text, parts, nil
}

// cutPart returns the first part of a text, and what follows it.
func cutPart(text string) (Part, string, error) {
	switch dollar := strings.IndexByte(text, '$'); {
	case dollar < 0:
		return Part{Literal: text}, "", nil
	case dollar > 0:
		return Part{Literal: text[:dollar]}, text[dollar:], nil
	case strings.HasPrefix(text, "$$"):
		return Part{Literal: "$"}, text[2:], nil
	case !strings.HasPrefix(text, "${"):
		return Part{}, "", errors.New("a $ stands alone: write ${column} for a column within text, or $$ for the sign")
	}
	inner, rest, closed := strings.Cut(text[2:], "}")
	if !closed {
		return Part{}, "", errors.New("a ${ is not closed: add the }, or write $${ for those two signs")
	}
	ref, err := parseRef(inner)
	return Part{Ref: ref}, rest, err
}

func parseRef(text string) (*Ref, error) {
	names := strings.Split(text, "|")
	ref := &Ref{Name: strings.TrimSpace(names[0])}
	for i, name := range names[1:] {
		name = strings.TrimSpace(name)
		converts := slices.Contains(converters, name)
		switch {
		case !converts && !slices.Contains(spellers, name):
			return nil, fmt.Errorf("there is no filter %.60q: %s",
				name, words.Suggest(name, slices.Concat(converters, spellers), "%s"))
		case converts && i == 0:
			ref.Convert = Filter(name)
		case !converts && ref.Spell == "":
			ref.Spell = Filter(name)
		default:
			return nil, fmt.Errorf("%s cannot follow %s: leave one out", name, strings.TrimSpace(names[i]))
		}
	}
	return ref, nil
}
