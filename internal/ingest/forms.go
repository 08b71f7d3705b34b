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
	// A number with an exponent may instead be a code, such as 12E3.
	exponent
)

// exactDigits is how many digits a double always holds.
const exactDigits = 15

func formOf(c cell) form {
	switch c.hint {
	case number:
		return numberForm(c.text) &^ (point | pointOrGroup | exponent)
	case boolean:
		return truth
	case nested:
		return array
	case opaque:
		return bytesForm
	case untyped:
		text := strings.TrimSpace(c.text)
		if isTrue(text) || isFalse(text) {
			return truth
		}
		return numberForm(text)
	default:
		return word
	}
}

func isTrue(text string) bool { return len(text) == len("true") && strings.EqualFold(text, "true") }

func isFalse(text string) bool { return len(text) == len("false") && strings.EqualFold(text, "false") }

// numberForm returns word for a text that is no number, or that as a number would lose something:
// the zero of 0970, the plus of a telephone number, the last digits of a very long id.
func numberForm(text string) form {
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
	case decimals == "" && (integer == "" || separator != 0), rest != "" && rest[0] != 'e' && rest[0] != 'E':
		return word
	case rest == "" && strings.TrimRight(decimals, "0") != "" && len(integer) <= exactDigits:
		return fraction | separator
	case rest != "":
		separator |= exponent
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
	if value, isPlain := parsePlain(text); isPlain {
		return value, nil
	}
	if strings.EqualFold(text, "-nan") { // C writes this, and Go does not read it.
		return math.NaN(), nil
	}
	return strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
}

var powersOfTen = [exactDigits + 1]float64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
}

// parsePlain reads the usual short number in a third of strconv's time. A double holds both its digits and the
// power of ten exactly, so the one division rounds just as strconv does.
func parsePlain(text string) (value float64, isPlain bool) {
	unsigned := strings.TrimPrefix(text, "-")
	if unsigned == "" || len(unsigned) > exactDigits {
		return 0, false
	}
	var digits int64
	decimals := 0
	for i := range len(unsigned) {
		switch c := unsigned[i]; {
		case c >= '0' && c <= '9':
			digits = 10*digits + int64(c-'0')
		case (c == '.' || c == ',') && decimals == 0 && i < len(unsigned)-1:
			decimals = len(unsigned) - 1 - i
		default:
			return 0, false
		}
	}
	value = float64(digits) / powersOfTen[decimals]
	if len(unsigned) < len(text) {
		value = -value
	}
	return value, true
}

// parseLong reads a number of the form whole.
func parseLong(text string) int64 {
	if value, isPlain := parsePlain(text); isPlain {
		return int64(value)
	}
	if _, rest := cutDigits(strings.TrimPrefix(text, "-")); rest == "" {
		n, _ := strconv.ParseInt(text, 10, 64)
		return n
	}
	value, _ := parseDouble(text)
	return int64(value)
}
