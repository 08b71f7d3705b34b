package datetime

import (
	"errors"
	"strings"
	"time"
	"unicode"
)

var (
	errNoDate  = errors.New("it is in no form that tracekit knows")
	errNoClock = errors.New("its time of day is in no form that tracekit knows")
)

// scanner reads a text from the left. Trying a list of layouts in turn would take most of an import's time.
type scanner struct {
	text string
	// alone says that the text is a time of day with no date before it.
	alone bool
}

type date struct {
	year, month, day int
	// unordered says that day and month are just the first and the second number.
	unordered bool
}

// number reads up to some digits, and returns how many there were.
func (s *scanner) number(most int) (value, digits int) {
	for digits < min(most, len(s.text)) && s.text[digits] >= '0' && s.text[digits] <= '9' {
		value = 10*value + int(s.text[digits]-'0')
		digits++
	}
	s.text = s.text[digits:]
	return value, digits
}

// skip passes over one of some characters, and returns it, or 0.
func (s *scanner) skip(characters string) byte {
	for i := 0; i < len(characters) && s.text != ""; i++ {
		if s.text[0] == characters[i] {
			s.text = s.text[1:]
			return characters[i]
		}
	}
	return 0
}

func (s *scanner) skipAny(characters string) {
	for s.skip(characters) != 0 {
		continue
	}
}

func (s *scanner) skipWord(word string) bool {
	found := len(s.text) >= len(word) && strings.EqualFold(s.text[:len(word)], word)
	if found {
		s.text = s.text[len(word):]
	}
	return found
}

func (s *scanner) date() (date, error) {
	if s.text != "" && s.text[0] > '9' {
		s.skipWeekday()
		if month := s.monthName(); month != 0 {
			return s.dayAndYear(month)
		}
	}
	first, firstDigits := s.number(4)
	separator := s.skip("-/. ")
	if separator == 0 {
		month, _ := s.number(2)
		day, dayDigits := s.number(2)
		if firstDigits != 4 || dayDigits != 2 {
			return date{}, errNoDate
		}
		return date{year: first, month: month, day: day}, nil
	}
	second, secondDigits := s.number(2)
	if secondDigits == 0 {
		second = s.monthName()
	}
	separated := s.skip("-/. ") == separator
	third, thirdDigits := s.number(4)
	switch {
	case !separated || second == 0 && secondDigits == 0 || firstDigits == 0 || thirdDigits == 0:
	case firstDigits == 4 && thirdDigits <= 2:
		return date{year: first, month: second, day: third}, nil
	case firstDigits <= 2 && thirdDigits == 4:
		return date{year: third, month: second, day: first, unordered: secondDigits > 0}, nil
	case firstDigits <= 2 && thirdDigits == 2:
		return date{}, errors.New("any of its numbers could be the year")
	}
	return date{}, errNoDate
}

// dayAndYear reads the rest of a date such as January 31, 2024.
func (s *scanner) dayAndYear(month int) (date, error) {
	s.skipAny(". ")
	day, dayDigits := s.number(2)
	separated := s.skip(", ") != 0
	s.skipAny(" ")
	year, yearDigits := s.number(4)
	if dayDigits == 0 || !separated || yearDigits != 4 {
		return date{}, errNoDate
	}
	return date{year: year, month: month, day: day}, nil
}

// skipWeekday passes over an English day of the week, in full or by three letters.
func (s *scanner) skipWeekday() {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if s.skipWord(day.String()) || s.skipWord(day.String()[:3]) {
			s.skipAny(", ")
			return
		}
	}
}

// monthName reads an English month, in full or by three letters. It returns 0 if there is none.
func (s *scanner) monthName() int {
	for month := time.January; month <= time.December; month++ {
		if s.skipWord(month.String()) || s.skipWord(month.String()[:3]) {
			return int(month)
		}
	}
	return 0
}

// clock reads the rest of the text as a time of day, with any offset.
func (s *scanner) clock() (r reading, err error) {
	digits := countDigits(s.text)
	hour, _ := s.number(2)
	var minute, second, minuteDigits, secondDigits int
	if digits >= 4 || s.skip(":") != 0 {
		minute, minuteDigits = s.number(2)
	}
	if digits == 6 || minuteDigits == 2 && s.skip(":") != 0 {
		second, secondDigits = s.number(2)
	}
	if secondDigits == 2 && s.skip(".,") != 0 {
		fraction := countDigits(s.text)
		r.nanos = nanosOf(s.text[:fraction])
		s.text = s.text[fraction:]
	}
	wellFormed := digits > 0 && minuteDigits != 1 && secondDigits != 1
	if s.text != "" {
		hour, err = s.halfOfDay(hour)
	}
	// In a column of its own, 07:00-08:00 is an interval and has no offset.
	if s.text != "" && (!s.alone || secondDigits > 0 || s.text[0] != '-') {
		r.offset, r.hasOffset = s.offset()
	}
	r.seconds = int64(hour*3600 + minute*60 + second)
	// Unix time has no leap seconds, so one counts as the second after it.
	isLeap := minute == 59 && second == 60
	switch {
	case !wellFormed || s.text != "":
		return r, errNoClock
	case err != nil || minute > 59 || second > 59 && !isLeap || hour >= 24 && r.seconds > secondsPerDay:
		return r, errors.New("there is no such time of day")
	}
	return r, nil
}

// halfOfDay reads any AM or PM, and returns the hour on a 24-hour clock.
func (s *scanner) halfOfDay(hour int) (int, error) {
	s.text = strings.TrimLeftFunc(s.text, unicode.IsSpace)
	afternoon := s.skipWord("pm")
	if !afternoon && !s.skipWord("am") {
		return hour, nil
	}
	s.skipAny(" ")
	switch {
	case hour > 12:
		return 0, errNoClock
	case afternoon:
		return hour%12 + 12, nil
	}
	return hour % 12, nil
}

// offset reads Z, UTC or hours and minutes ahead of it. It leaves some text unread if that is none of these.
func (s *scanner) offset() (seconds int, found bool) {
	named := s.skip("Zz") != 0 || s.skipWord("UTC") || s.skipWord("GMT")
	rest := s.text
	sign := s.skip("+-")
	if sign == 0 {
		return 0, named
	}
	hours, hourDigits := s.number(2)
	s.skip(":")
	minutes, minuteDigits := s.number(2)
	if hourDigits == 0 || minuteDigits == 1 || hours > 18 || minutes > 59 {
		s.text = rest
		return 0, false
	}
	// Go and Java write the zone's name after its offset, where it says nothing more.
	if s.skip(" [") != 0 {
		s.text = strings.TrimLeftFunc(s.text, func(r rune) bool {
			return unicode.IsLetter(r) || strings.ContainsRune("/_]", r)
		})
	}
	seconds = hours*3600 + minutes*60
	if sign == '-' {
		seconds = -seconds
	}
	return seconds, true
}
