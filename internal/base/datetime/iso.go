package datetime

import (
	"strings"
	"time"
)

// readISO reads only the commonest form, 2024-01-31T10:15:30 with or without milliseconds and a Z.
// It gives what the scanner would, sooner.
func readISO(text string) (r reading, isISO bool) {
	text, r.hasOffset = strings.CutSuffix(text, "Z")
	const wholeSeconds, withMillis = len("2024-01-31T10:15:30"), len("2024-01-31T10:15:30.250")
	switch {
	case len(text) != wholeSeconds && len(text) != withMillis:
		return r, false
	case text[4] != '-' || text[7] != '-' || text[10] != 'T' && text[10] != ' ' || text[13] != ':' || text[16] != ':':
		return r, false
	case len(text) == withMillis && text[wholeSeconds] != '.':
		return r, false
	}
	year, month, day := valueOf(text[0:4]), valueOf(text[5:7]), valueOf(text[8:10])
	hour, minute, second := valueOf(text[11:13]), valueOf(text[14:16]), valueOf(text[17:19])
	millis := 0
	if len(text) == withMillis {
		millis = valueOf(text[wholeSeconds+1:])
	}
	if min(year, hour, minute, second, millis) < 0 || min(month, day) < 1 {
		return r, false
	}
	t := time.Date(year, time.Month(month), day, hour, minute, second, 0, time.UTC)
	if month > 12 || hour > 23 || minute > 59 || second > 59 || day > 28 && t.Day() != day {
		return r, false
	}
	r.seconds, r.nanos = t.Unix(), millis*1e6
	return r, true
}

// valueOf returns -1 unless the text is all digits.
func valueOf(digits string) (value int) {
	for i := range len(digits) {
		digit := digits[i] - '0'
		if digit > 9 {
			return -1
		}
		value = 10*value + int(digit)
	}
	return value
}
