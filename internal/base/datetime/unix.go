package datetime

import (
	"errors"
	"strconv"
	"strings"
)

// isUnixTime reports whether a text is a number, and not a date without separators such as 202401311015.
func isUnixTime(text string) bool {
	whole := countDigits(text)
	rest := text[whole:]
	if rest == "" {
		isDate := (whole == 8 || whole == 12 || whole == 14) && (text[:2] == "19" || text[:2] == "20")
		return whole > 0 && !isDate
	}
	if whole == 0 || rest[0] != '.' && rest[0] != ',' {
		return false
	}
	rest = rest[1+countDigits(rest[1:]):]
	return rest == "" || rest[0] == 'e' || rest[0] == 'E'
}

// unitByLength has the unit that puts a number of some length between 1973 and 2286.
var unitByLength = [20]string{
	9: "unix", 10: "unix", 12: "unix-ms", 13: "unix-ms", 15: "unix-us", 16: "unix-us", 18: "unix-ns", 19: "unix-ns",
}

// readUnix works on the digits, since a double cannot hold nanoseconds.
func readUnix(text, unit string) (reading, error) {
	whole := text[:countDigits(text)]
	fraction := text[len(whole):]
	if strings.HasPrefix(fraction, ".") || strings.HasPrefix(fraction, ",") {
		fraction = fraction[1:]
	}
	if unit == "" && len(whole) < len(unitByLength) {
		unit = unitByLength[len(whole)]
	}
	switch {
	case strings.ContainsAny(fraction, "eE"):
		return reading{}, errors.New("it has lost digits, as numbers do in a spreadsheet")
	case whole == "" || countDigits(fraction) < len(fraction):
		return reading{}, errors.New("it is no Unix time")
	case unit == "" && len(whole) == 5:
		return reading{}, errors.New("it may be a spreadsheet's count of days, saved without the format of a date")
	case unit == "":
		return reading{}, errors.New("it is no Unix time from 1973 to 2286, in any unit")
	}
	digits := unixDigits[unit]
	if len(whole) <= digits {
		whole = strings.Repeat("0", digits+1-len(whole)) + whole
	}
	seconds, err := strconv.ParseInt(whole[:len(whole)-digits], 10, 40)
	if err != nil {
		return reading{}, errors.New("it is too large for its unit")
	}
	return reading{seconds: seconds, nanos: nanosOf(whole[len(whole)-digits:] + fraction), hasOffset: true}, nil
}

// nanosOf reads the digits after a decimal point.
func nanosOf(digits string) (nanos int) {
	for i := range 9 {
		nanos *= 10
		if i < len(digits) {
			nanos += int(digits[i] - '0')
		}
	}
	return nanos
}

func countDigits(text string) (n int) {
	for n < len(text) && text[n] >= '0' && text[n] <= '9' {
		n++
	}
	return n
}
