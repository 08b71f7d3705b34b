// Package datetime reads dates and times as files of real data have them. docs/import.md lists the forms.
package datetime

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/ncruces/go-strftime"
)

// The formats that have a name. Any other is one of strftime.
const (
	DayFirst   = "day-first"
	MonthFirst = "month-first"
)

// unixDigits has, for each format of Unix time, how many of its digits make up a second.
var unixDigits = map[string]int{"unix": 0, "unix-ms": 3, "unix-us": 6, "unix-ns": 9}

// ErrUnsettled means that a date could have its day or its month first, and that no earlier one has shown which.
var ErrUnsettled = errors.New("it may have the day or the month first")

// errYear is mostly for placeholders, such as 1900-01-01 and 9999-12-31.
var errYear = errors.New("it is not of the years 1970 to 2199")

// Instant is a time, with what had to be decided in order to read it.
type Instant struct {
	Millis int64
	// Local says that the text has no offset. Its zone has such a time twice if Repeated, and never if Skipped.
	Local, Repeated, Skipped bool
	// Finer says that digits beyond the millisecond were cut off.
	Finer bool
}

// Parser reads the times of one column, in the order of its rows.
type Parser struct {
	zone *time.Location
	// order is DayFirst, MonthFirst, or empty until a date has shown it.
	order string
	// pattern is a format of strftime, and unit is a key of unixDigits. One of them at most is set.
	pattern, unit string
}

// New returns a parser for a format, or for all the usual ones if that is empty. A nil zone is UTC.
func New(format string, zone *time.Location) (*Parser, error) {
	p := &Parser{zone: cmp.Or(zone, time.UTC)}
	_, isUnix := unixDigits[format]
	switch {
	case format == "", format == DayFirst, format == MonthFirst:
		p.order = format
	case isUnix:
		p.unit = format
	case !strings.Contains(format, "%"):
		return nil, errors.New("write day-first, month-first, unix, unix-ms, unix-us, unix-ns, " +
			"or a pattern such as '%d/%m/%y %H:%M'")
	case strings.Contains(format, "%Z"):
		return nil, errors.New("a zone's abbreviation may stand for several offsets: write it out in place of %Z")
	default:
		p.pattern = format
		if _, err := strftime.Layout(format); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// Order returns DayFirst or MonthFirst, or "" if no date has shown it.
func (p *Parser) Order() string { return p.order }

// Settle sets the order.
func (p *Parser) Settle(order string) { p.order = order }

// Parse reads a date with any time of day in it. The time of day, or just the hour, may instead be in clock.
func (p *Parser) Parse(date, clock string) (Instant, error) {
	date, clock = strings.TrimSpace(date), strings.TrimSpace(clock)
	r, err := p.read(date, clock)
	if err != nil {
		return Instant{}, err
	}
	instant := p.resolve(r)
	const year2200 = 7258118400000
	if instant.Millis < 0 || instant.Millis >= year2200 {
		return Instant{}, errYear
	}
	return instant, nil
}

// reading is what a text says: a time on some wall clock, and perhaps how far that clock is ahead of UTC.
type reading struct {
	seconds   int64 // These count as if the clock showed UTC.
	nanos     int
	offset    int
	hasOffset bool
}

func (p *Parser) read(date, clock string) (r reading, err error) {
	switch {
	case p.pattern != "":
		return p.readPattern(date, clock)
	case p.unit != "" || clock == "" && isUnixTime(date):
		if clock != "" {
			return r, errors.New("a Unix time takes no second column")
		}
		return readUnix(date, p.unit)
	}
	if r, isISO := readISO(date); isISO && clock == "" {
		return r, nil
	}
	return p.scan(date, clock)
}

func (p *Parser) scan(date, clock string) (r reading, err error) {
	s := scanner{text: date}
	d, err := s.date()
	if err != nil {
		return r, err
	}
	if s.text != "" {
		s.skipAny("Tt_,: ")
		r, err = s.clock()
	}
	if err == nil && clock != "" {
		r, err = withClock(r, clock)
	}
	if err != nil {
		return r, err
	}
	midnight, err := p.midnight(d)
	r.seconds += midnight
	return r, err
}

// withClock adds a time of day from a column of its own.
func withClock(date reading, clock string) (reading, error) {
	if date.seconds%secondsPerDay != 0 || date.nanos != 0 {
		return date, errors.New("its date has a time of day already")
	}
	s := scanner{text: clock, alone: true}
	r, err := s.clock()
	r.seconds += date.seconds
	if date.hasOffset && !r.hasOffset {
		r.offset, r.hasOffset = date.offset, true
	}
	return r, err
}

func (p *Parser) readPattern(date, clock string) (reading, error) {
	hasHour := func(directive string) bool { return strings.Contains(p.pattern, directive) }
	if clock != "" && (hasHour("H") || hasHour("I") || hasHour("%T") || hasHour("%R")) {
		date, clock = date+" "+clock, ""
	}
	t, err := strftime.Parse(p.pattern, date)
	if err != nil {
		return reading{}, fmt.Errorf("it does not fit the format %s", p.pattern)
	}
	_, offset := t.Zone()
	hasOffset := strings.Contains(p.pattern, "%z") || strings.Contains(p.pattern, "%:z")
	r := reading{seconds: t.Unix() + int64(offset), nanos: t.Nanosecond(), offset: offset, hasOffset: hasOffset}
	if clock != "" {
		return withClock(r, clock)
	}
	return r, nil
}

// midnight returns the start of a date, whose numbers may settle the order of day and month.
func (p *Parser) midnight(d date) (int64, error) {
	order := p.order
	if d.unordered {
		shown := ""
		switch {
		case d.year < 1970 || d.year >= 2200:
			return 0, errYear // Neither order would help, and such a date should not settle one.
		case d.day > 12 && d.month <= 12:
			shown = DayFirst
		case d.month > 12 && d.day <= 12:
			shown = MonthFirst
		case order == "" && d.day != d.month && min(d.day, d.month) >= 1 && d.day <= 12:
			return 0, ErrUnsettled
		}
		order = cmp.Or(order, shown)
		if shown != "" && shown != order {
			return 0, fmt.Errorf("it is %s, and the dates are %s", shown, order)
		}
		if order == MonthFirst {
			d.day, d.month = d.month, d.day
		}
	}
	t := time.Date(d.year, time.Month(d.month), d.day, 0, 0, 0, 0, time.UTC)
	if d.month < 1 || d.month > 12 || d.day < 1 || d.day > 28 && t.Day() != d.day {
		return 0, errors.New("there is no such day")
	}
	p.order = order
	return t.Unix(), nil
}

const secondsPerDay = 24 * 60 * 60

// resolve takes the later of a local time that repeats, and moves one that does not exist forward by the gap.
// DuckDB and PostgreSQL do the same.
func (p *Parser) resolve(r reading) Instant {
	instant := Instant{Local: !r.hasOffset, Finer: r.nanos%1e6 != 0}
	offset := r.offset
	if !r.hasOffset && p.zone != time.UTC {
		before, after := p.offsetAt(r.seconds-secondsPerDay), p.offsetAt(r.seconds+secondsPerDay)
		offset = before
		if before != after {
			fitsBefore := p.offsetAt(r.seconds-int64(before)) == before
			fitsAfter := p.offsetAt(r.seconds-int64(after)) == after
			instant.Repeated = fitsBefore && fitsAfter
			instant.Skipped = !fitsBefore && !fitsAfter
			if fitsAfter {
				offset = after
			}
		}
	}
	instant.Millis = (r.seconds-int64(offset))*1000 + int64(r.nanos/1e6)
	return instant
}

func (p *Parser) offsetAt(unix int64) int {
	_, offset := time.Unix(unix, 0).In(p.zone).Zone()
	return offset
}
