package ingest

import (
	"slices"
	"strings"
)

// nulls are the values that stand for none. A number matches however it is written, so -1 also takes -1.0.
type nulls struct {
	texts   []string
	numbers []float64
}

func newNulls(texts []string) nulls {
	var n nulls
	for _, text := range texts {
		text = strings.TrimSpace(text)
		n.texts = append(n.texts, text)
		if value, isNumber := exactNumber(text); isNumber {
			n.numbers = append(n.numbers, value)
		}
	}
	return n
}

// match takes a cell's trimmed text.
func (n *nulls) match(text string, h hint) bool {
	if slices.Contains(n.texts, text) {
		return true
	}
	if len(n.numbers) == 0 || h != untyped && h != number {
		return false
	}
	value, isNumber := exactNumber(text)
	return isNumber && slices.Contains(n.numbers, value)
}

// exactNumber leaves out the numbers that a double would confuse with others, and those such as 1,000
// that can be read in two ways.
func exactNumber(text string) (value float64, isNumber bool) {
	if numberForm(text)&(word|huge|commaOrGroup) != 0 {
		return 0, false
	}
	value, err := parseDouble(text)
	return value, err == nil
}
