package ingest

import (
	"math"
	"strconv"
	"strings"
)

// form is how a value is written. A column gathers the forms of all its values.
type form uint16

const (
	word form = 1 << iota
	truth
	array
	bytesForm
	// A number is whole, as 3 and 3.00 are, or a fraction. A huge one is whole, and a double cannot hold it.
	whole
	fraction
	huge
	// These are a number's separator. In 1.234 and 1,234 that may instead part the thousands.
	point
	comma
	pointOrGroup
	commaOrGroup
)

func formOf(c cell) form {
	switch c.hint {
	case number:
		return numberForm(c.text) &^ (point | pointOrGroup)
	case boolean:
		return truth
	case nested:
		return array
	case opaque:
		return bytesForm
	case untyped:
		text := strings.TrimSpace(c.text)
		if isTrue(text) || strings.EqualFold(text, "false") {
			return truth
		}
		return numberForm(text)
	default:
		return word
	}
}

func isTrue(text string) bool { return len(text) == len("true") && strings.EqualFold(text, "true") }

// numberForm returns word for a text that is no number, or that as a number would lose something:
// the zero of 0970, the plus of a telephone number, the last digits of a very long id.
func numberForm(text string) form {
	const exactDigits = 15
	unsigned := strings.TrimPrefix(text, "-")
	integer, rest := cutDigits(unsigned)
	switch {
	case len(integer) > 1 && integer[0] == '0':
		return word
	case rest == "" && integer != "" && len(integer) <= exactDigits && text != "-0":
		return whole
	case rest == "" && len(integer) > exactDigits:
		return longForm(text)
	case integer == "" && isNotFinite(unsigned):
		return fraction
	}
	separator, decimals := form(0), ""
	if rest != "" && (rest[0] == '.' || rest[0] == ',') {
		mark := rest[0]
		decimals, rest = cutDigits(rest[1:])
		mayGroup := len(decimals) == 3 && rest == "" && len(integer) >= 1 && len(integer) <= 3 && integer != "0"
		separator = separatorForm(mark, mayGroup)
	}
	switch {
	case integer+decimals == "" || separator != 0 && decimals == "" || rest != "" && rest[0] != 'e' && rest[0] != 'E':
		return word
	case rest == "" && strings.Trim(decimals, "0") != "" && len(integer) <= exactDigits:
		return fraction | separator
	}
	value, err := parseDouble(text)
	isNegativeZero := value == 0 && math.Signbit(value)
	switch {
	case err != nil:
		return word
	case value == math.Trunc(value) && math.Abs(value) < 1e15 && !isNegativeZero:
		return whole | separator
	}
	return fraction | separator
}

func separatorForm(mark byte, mayGroup bool) form {
	switch {
	case mark == '.' && mayGroup:
		return pointOrGroup
	case mark == '.':
		return point
	case mayGroup:
		return commaOrGroup
	}
	return comma
}

func longForm(text string) form {
	n, err := strconv.ParseInt(text, 10, 64)
	switch {
	case err != nil:
		return word
	case strconv.FormatFloat(float64(n), 'f', 0, 64) != text:
		return whole | huge
	}
	return whole
}

func isNotFinite(text string) bool {
	return strings.EqualFold(text, "nan") || strings.EqualFold(text, "inf") || strings.EqualFold(text, "infinity")
}

func cutDigits(text string) (digits, rest string) {
	n := 0
	for n < len(text) && text[n] >= '0' && text[n] <= '9' {
		n++
	}
	return text[:n], text[n:]
}

// parseDouble reads a number of any form.
func parseDouble(text string) (float64, error) {
	if strings.EqualFold(text, "-nan") { // C writes this, and Go does not read it.
		return math.NaN(), nil
	}
	return strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
}

// parseLong reads a number of the form whole.
func parseLong(text string) int64 {
	if _, rest := cutDigits(strings.TrimPrefix(text, "-")); rest == "" {
		n, _ := strconv.ParseInt(text, 10, 64)
		return n
	}
	value, _ := parseDouble(text)
	return int64(value)
}
