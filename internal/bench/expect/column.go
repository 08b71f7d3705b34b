package expect

import (
	"encoding/json"
	"maps"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tracekit/tracekit/internal/base/datetime"
	"github.com/tracekit/tracekit/internal/ingest"
)

// Two sums of the same doubles may differ by the share rounding, when they are added in another order.
// maxRounding keeps that from hiding a whole difference between large numbers, such as times.
const rounding, maxRounding = 1e-9, 1e-3

// kind says how a column's values are compared.
type kind int

const (
	texts kind = iota
	numbers
	times
	booleans
	lists
)

// column is one column of the expected rows.
type column struct {
	name string
	kind kind
}

var (
	numberForm  = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$|^(?i)-?(nan|inf|infinity)$`)
	commaForm   = regexp.MustCompile(`^-?(\d+|\d{1,3}(\.\d{3})+),\d+$|^-?\d{1,3}(,\d{3})+(\.\d+)?$`)
	integerForm = regexp.MustCompile(`^-?\d+$`)
	dateForm    = regexp.MustCompile(`^\d{4}-\d\d-\d\d([T ]|$)`)
)

// kindOf returns the kind that all of a column's values have.
func kindOf(rows [][]ingest.Value, index int) kind {
	all := func(holds func(ingest.Value) bool) bool {
		return !slices.ContainsFunc(rows, func(row []ingest.Value) bool {
			return !row[index].Null && !holds(row[index])
		})
	}
	switch {
	case all(func(v ingest.Value) bool { return !v.Quoted && numberForm.MatchString(v.Text) }):
		return numbers
	case all(func(v ingest.Value) bool { return dateForm.MatchString(v.Text) }):
		return times
	case all(func(v ingest.Value) bool { return !v.Quoted && isBoolean(v.Text) }):
		return booleans
	case all(func(v ingest.Value) bool { return !v.Quoted && strings.HasPrefix(v.Text, "[") }):
		return lists
	}
	return texts
}

func isBoolean(text string) bool {
	return strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
}

// commaNumber returns a number with a comma, if a column has one and nothing but numbers. It may mean two things.
func commaNumber(rows [][]ingest.Value, index int) (example string) {
	for _, row := range rows {
		switch v := row[index]; {
		case !v.Quoted && commaForm.MatchString(v.Text):
			example = v.Text
		case !v.Null && !numberForm.MatchString(v.Text):
			return ""
		}
	}
	return example
}

// hasLookalikes reports whether a key's column has both 1.1 and 1.10, say. Those are ids, as SUMO gives vehicles.
func hasLookalikes(rows [][]ingest.Value, index int) bool {
	spellings := map[string]string{}
	for _, row := range rows {
		text := row[index].Text
		if !strings.Contains(text, ".") {
			continue
		}
		number := canonicalNumber(text)
		if other, seen := spellings[number]; seen && other != text {
			return true
		}
		spellings[number] = text
	}
	return false
}

func parseNumber(text string) (number float64, isNumber bool) {
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil && !math.IsNaN(number) && !math.IsInf(number, 0)
}

// canonicalNumber keeps the digits of an integer, which may be more than a double holds.
func canonicalNumber(text string) string {
	number, isNumber := parseNumber(text)
	switch {
	case isNumber && number == 0:
		return "0"
	case !isNumber && numberForm.MatchString(text): // It is NaN or infinite.
		return strings.TrimSuffix(strings.ToLower(text), "inity")
	case !isNumber || integerForm.MatchString(text):
		return text
	}
	return strconv.FormatFloat(number, 'f', -1, 64)
}

// parseTime reads Unix milliseconds, or a date. One without an offset is in UTC.
func parseTime(text string) (millis int64, isTime bool) {
	if millis, err := strconv.ParseInt(text, 10, 64); err == nil {
		return millis, true
	}
	if !dateForm.MatchString(text) {
		return 0, false
	}
	parser, _ := datetime.New("", nil) // Only a format can be wrong.
	instant, err := parser.Parse(text, "")
	return instant.Millis, err == nil
}

// canonical returns the same text for two spellings of one value. A null is like an empty text, as in CSV.
func (c column) canonical(v ingest.Value) string {
	switch c.kind {
	case numbers:
		return canonicalNumber(v.Text)
	case times:
		if millis, isTime := parseTime(v.Text); isTime {
			return strconv.FormatInt(millis, 10)
		}
	case booleans:
		return strings.ToLower(v.Text)
	case texts, lists:
	}
	return v.Text
}

func (c column) equal(got, want ingest.Value, t Tolerance) bool {
	switch {
	case got.Text == want.Text:
		return true
	case c.kind == numbers:
		return t.allows(got.Text, want.Text)
	case c.kind == lists:
		return t.allowsJSON(decodeList(got.Text), decodeList(want.Text))
	}
	return c.canonical(got) == c.canonical(want)
}

// allows compares two numbers. Unless a tolerance is given, two integers have to be the same.
func (t Tolerance) allows(gotText, wantText string) bool {
	got, gotNumber := parseNumber(gotText)
	want, wantNumber := parseNumber(wantText)
	if !gotNumber || !wantNumber {
		return canonicalNumber(gotText) == canonicalNumber(wantText)
	}
	difference := got - want
	if integerForm.MatchString(gotText) && integerForm.MatchString(wantText) {
		difference = subtractIntegers(gotText, wantText)
	}
	allowed := t.Absolute + t.Relative*math.Abs(want) + min(rounding*math.Abs(want), maxRounding)
	return math.Abs(difference) <= allowed
}

// subtractIntegers rounds only the difference, since a double may be unable to tell the two apart.
func subtractIntegers(a, b string) float64 {
	x, _ := new(big.Int).SetString(a, 10)
	y, _ := new(big.Int).SetString(b, 10)
	difference, _ := x.Sub(x, y).Float64()
	return difference
}

// decodeList returns the text itself if that is no JSON.
func decodeList(text string) any {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var list any
	if decoder.Decode(&list) != nil {
		return text
	}
	return list
}

func (t Tolerance) allowsJSON(got, want any) bool {
	switch want := want.(type) {
	case json.Number:
		got, isNumber := got.(json.Number)
		return isNumber && t.allows(got.String(), want.String())
	case []any:
		got, isList := got.([]any)
		return isList && slices.EqualFunc(got, want, t.allowsJSON)
	case map[string]any:
		got, isObject := got.(map[string]any)
		return isObject && maps.EqualFunc(got, want, t.allowsJSON)
	}
	return got == want
}
