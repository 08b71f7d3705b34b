package ingest

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tracekit/tracekit/internal/base/datetime"
	"github.com/tracekit/tracekit/internal/base/sentinel"
	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/internal/base/words"
)

// times is what an import has seen of its rows' times.
type times struct {
	parser *datetime.Parser
	// unsettled holds the rows, each after the two cells of its time, from the first whose date could have its day or
	// its month first, until one shows which. They all go under one key, and so keep their order.
	unsettled      *sorter
	firstUnsettled rowError
	dotted         bool

	// isLive refuses the times that a live feed cannot have.
	isLive bool

	// These are in Unix milliseconds, and spacing divides every gap.
	first, last, spacing int64
	count, local         int64
	// latest is the row with the last time, of those whose time was known at once.
	latest       rowError
	latestMillis int64
}

// readTime reports that a time is unsettled where it is sound, but cannot be known yet.
func (im *importer) readTime(r *row, at roleColumns) (_ datetime.Instant, unsettled bool, err error) {
	for i, name := range im.options.Time {
		if !r.at([]int{at.date, at.clock}[i]).hasValue() {
			return datetime.Instant{}, false, noValue(name)
		}
	}
	date, clock := withoutExponent(r.at(at.date)), r.at(at.clock).text
	instant, err := im.times.parser.Parse(date, clock)
	switch {
	case err == nil && im.times.isLive:
		return instant, false, checkLive(time.UnixMilli(instant.Millis))
	case err == nil:
		return instant, false, nil
	case errors.Is(err, datetime.ErrUnsettled):
		return instant, true, nil
	}
	return instant, false, unreadTime{strings.TrimSpace(date + " " + clock), err}
}

func noValue(column string) error { return fmt.Errorf("it has no value in %s", column) }

// withoutExponent writes out a double of JSON or Parquet, such as Java's 1.7066592005E9.
// In delimited text an exponent more often means that a spreadsheet has dropped digits.
func withoutExponent(c cell) string {
	if c.hint != number || !strings.ContainsAny(c.text, "eE") {
		return c.text
	}
	value, err := parseDouble(c.text)
	if err != nil {
		return c.text
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

type unreadTime struct {
	text string
	err  error
}

func (u unreadTime) Error() string {
	return fmt.Sprintf("cannot read the time %.60q: %v", u.text, u.err)
}

// place sorts the row in im.encoded, or holds it back while the order of day and month is not known.
func (im *importer) place(ctx context.Context, instant datetime.Instant, date, clock cell) error {
	t := im.times
	if t.firstUnsettled.err == nil {
		return im.sort(instant, im.encoded)
	}
	if t.parser.Order() == "" {
		return t.unsettled.add(0, append(appendCell(appendCell(nil, date), clock), im.encoded...))
	}
	if err := im.sortUnsettled(ctx); err != nil {
		return err
	}
	return im.sort(instant, im.encoded)
}

func (im *importer) sortUnsettled(ctx context.Context) error {
	t := im.times
	t.firstUnsettled = rowError{}
	defer t.unsettled.close()
	return t.unsettled.each(ctx, func(_ int64, encoded []byte) error {
		date, _, encoded := cutCell(encoded)
		clock, _, encoded := cutCell(encoded)
		instant, err := t.parser.Parse(string(date), string(clock))
		if err != nil {
			return fmt.Errorf("%w: correct it, or name the order with --time-format %s",
				unreadTime{string(date), err}, t.parser.Order())
		}
		return im.sort(instant, encoded)
	})
}

func (im *importer) sort(instant datetime.Instant, encoded []byte) error {
	t, s := im.times, &im.summary
	if t.count == 0 {
		t.first, t.last = instant.Millis, instant.Millis
	}
	t.count++
	if t.spacing != 1 {
		t.spacing = gcd(t.spacing, max(instant.Millis-t.first, t.first-instant.Millis))
	}
	t.first, t.last = min(t.first, instant.Millis), max(t.last, instant.Millis)
	countIf(&t.local, instant.Local)
	countIf(&s.RepeatedTimes, instant.Repeated)
	countIf(&s.NonexistentTimes, instant.Skipped)
	countIf(&s.TruncatedTimes, instant.Finer)
	return im.sorter.add(instant.Millis, encoded)
}

func countIf(count *int64, happened bool) {
	if happened {
		*count++
	}
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// finishTimes deals with dates whose order no row has settled, and says what was decided about the times.
func (im *importer) finishTimes(ctx context.Context) error {
	t := im.times
	if t.firstUnsettled.err != nil {
		const cause = "no row shows whether the day or the month comes first in dates such as %v (%s, %s %d)"
		at := t.firstUnsettled
		problem := fmt.Sprintf(cause, at.err, at.file, at.unit, at.place)
		if !t.dotted {
			return sentinel.Errorf(ErrOptions, "%s: add --time-format day-first, or --time-format month-first", problem)
		}
		im.options.Note(problem + ": the day is taken as first, as is usual with dots; " +
			"if that is wrong, add --time-format month-first")
		t.parser.Settle(datetime.DayFirst)
		if err := im.sortUnsettled(ctx); err != nil {
			return err
		}
	}
	im.summary.Time = im.options.Time
	im.summary.DateOrder = t.parser.Order()
	im.tellOfTimes()
	return nil
}

// checkSpan names the latest row, since a span that is too long ends in 2070 or later.
func (t *times) checkSpan() error {
	first, last := time.UnixMilli(t.first).UTC(), time.UnixMilli(t.last).UTC()
	if last.Sub(first) < simtime.Max {
		return nil
	}
	err := fmt.Errorf("the times run from %s to %s, past the limit of 100 years: correct the one that is wrong",
		first.Format(time.DateOnly), last.Format(time.DateOnly))
	if t.latestMillis != t.last {
		return err
	}
	t.latest.err = err
	return t.latest
}

func (im *importer) tellOfTimes() {
	o, t, s := &im.options, im.times, &im.summary
	switch {
	case t.local > 0 && o.Zone == nil:
		s.Zone = "UTC"
		o.Note("times without an offset are taken as UTC: for local times, add a zone such as --zone Europe/Dublin")
	case t.local > 0:
		s.Zone = o.Zone.String()
	case o.Zone != nil:
		o.Note("--zone changes nothing, since every time is a Unix time or has an offset")
	}
	if s.RepeatedTimes > 0 {
		o.Note(fmt.Sprintf("%s fell in an hour that %s had twice: each is taken as the later one",
			words.Count(s.RepeatedTimes, "time"), s.Zone))
	}
	if s.NonexistentTimes > 0 {
		o.Note(fmt.Sprintf("%s fell in an hour that did not exist in %s: each is moved forward by the gap",
			words.Count(s.NonexistentTimes, "time"), s.Zone))
	}
	if s.TruncatedTimes > 0 {
		o.Note(fmt.Sprintf("%s had digits beyond the millisecond, which are cut off",
			words.Count(s.TruncatedTimes, "time")))
	}
	if last := time.UnixMilli(t.last).UTC(); time.Until(last) > 365*24*time.Hour {
		o.Warn(fmt.Sprintf("the times reach the year %d: if they are misread, name their form with --time-format",
			last.Year()))
	}
}
