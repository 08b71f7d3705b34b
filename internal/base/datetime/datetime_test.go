package datetime

import (
	"errors"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
)

func newParser(t *testing.T, format, zone string) *Parser {
	t.Helper()
	location, err := time.LoadLocation(zone)
	if err != nil {
		t.Fatal(err)
	}
	p, err := New(format, location)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func show(i Instant) string { return time.UnixMilli(i.Millis).UTC().Format("2006-01-02 15:04:05.999") }

func TestForms(t *testing.T) {
	// A bar parts the two columns of a time.
	for want, texts := range map[string][]string{
		"2024-01-31 10:15:30": {
			"2024-01-31T10:15:30Z", "2024-01-31t10:15:30z", " 2024-01-31 10:15:30 ", "2024-01-31_10:15:30.000",
			"2024-01-31T11:15:30+01:00", "2024-01-31 11:15:30+01", "2024-01-31 04:45:30 -0530", "2024-01-31 10:15:30 UTC",
			"2024-01-31 11:15:30 GMT+1", "2024-01-31 11:15:30 +0100 CET", "2024-01-31T11:15:30+01:00[Europe/Paris]",
			"20240131T101530Z", "20240131101530", "2024/1/31 10:15:30", "31/01/2024 10:15:30", "31.1.2024, 10:15:30",
			"1/31/2024 10:15:30 AM", "1/31/2024, 10:15:30\u202fam", "31-Jan-2024 10:15:30", "31 January 2024 10:15:30",
			"Wed, 31 Jan 2024 10:15:30 GMT", "January 31, 2024 10:15:30", "Wed Jan 31 2024 11:15:30 GMT+0100",
			"31/Jan/2024:11:15:30 +0100", "2024-01-31|10:15:30", "20240131|101530", "2024-01-31 00:00:00|10:15:30",
			"2024-01-31|09:15:30-01:00", "1706696130", "1706696130000", "1706696130000000", "1706696130000000000",
		},
		"2024-01-31 10:15:30.25": {"2024-01-31T10:15:30.25Z", "2024-01-31 10:15:30,250", "1706696130.25", "1706696130,25", "1706696130250", "1706696130250999999"},
		"2024-01-31 07:00:00":    {"31.01.2024|7", "31.01.2024|07", "2024-01-31|7:00", "2024-01-31|0700", "2024-01-31T07", "202401310700", "2024-01-31|7 am"},
		"2024-01-31 00:00:00":    {"2024-01-31", "20240131", "2024-01-30|24", "2024-01-30 24:00:00", "1/31/2024 12:00 AM"},
		"2024-02-29 12:30:00":    {"2/29/2024 12:30 PM"},
		"2024-03-03 00:00:00":    {"03/03/2024"},
		"2017-01-01 00:00:00":    {"2016-12-31T23:59:60Z"},
	} {
		for _, text := range texts {
			date, clock, _ := strings.Cut(text, "|")
			got, err := newParser(t, "", "UTC").Parse(date, clock)
			if err != nil || show(got) != want {
				t.Errorf("%q is %s (%v), want %s", text, show(got), err, want)
			}
		}
	}
}

func TestNamedFormats(t *testing.T) {
	for _, c := range []struct{ format, date, clock, want string }{
		{DayFirst, "01/02/2024", "", "2024-02-01 00:00:00"},
		{MonthFirst, "01.02.2024", "", "2024-01-02 00:00:00"},
		{MonthFirst, "2024-02-01", "", "2024-02-01 00:00:00"},
		{"unix", "90.5", "", "1970-01-01 00:01:30.5"},
		{"unix-ms", "5", "", "1970-01-01 00:00:00.005"},
		{"unix-us", "20240131", "", "1970-01-01 00:00:20.24"},
		{"unix-ns", "1706696130000000000", "", "2024-01-31 10:15:30"},
		{"%d/%m/%y %H:%M", "01/02/24 07:05", "", "2024-02-01 07:05:00"},
		{"%d/%m/%y %H:%M", "1/2/24 7:05", "", "2024-02-01 07:05:00"},
		{"%d/%m/%y %H.%M", "01/02/24", "07.05", "2024-02-01 07:05:00"},
		{"%d/%m/%y", "01/02/24", "7", "2024-02-01 07:00:00"},
		{"%y%m%d %T %z", "240201 07:05:00 +0100", "", "2024-02-01 06:05:00"},
	} {
		got, err := newParser(t, c.format, "UTC").Parse(c.date, c.clock)
		if err != nil || show(got) != c.want {
			t.Errorf("%+v is %s (%v)", c, show(got), err)
		}
	}
	for _, format := range []string{"iso", "YYYY-MM-DD", "%F %T %Z", "%Q"} {
		if _, err := New(format, nil); err == nil {
			t.Errorf("the format %q is accepted", format)
		}
	}
}

func TestRefusals(t *testing.T) {
	for cause, texts := range map[string][]string{
		"no form":          {"", "Total", "10:15:30", "2024-01", "2024-01/31", "2024-01-31 10:5", "2024-01-31 10:15:30 CET", "2024-01-31|07:00-08:00", "2024-01-31 10:15+25:00", "May 2024", "Jan 312024"},
		"no such day":      {"2023-02-29", "2024-13-01", "31/04/2024", "13/13/2024", "00/01/2024"},
		"no such time":     {"2024-01-31 25:00", "2024-01-31 24:01", "2024-01-31 10:60", "2024-01-31 10:15:60", "2024-01-31 24:59:60", "2024-01-31 13:00 PM"},
		"1970 to 2199":     {"2200-01-01", "31/12/9999", "1969-12-31", "01/02/1900", "0001-01-01T00:00:00Z"},
		"the year":         {"01/02/03"},
		"lost digits":      {"1.70670E+12"},
		"count of days":    {"45365.3333"},
		"in any unit":      {"0", "3600", "17066961300"},
		"time of day alre": {"2024-01-31 10:00|11:00"},
	} {
		for _, text := range texts {
			date, clock, _ := strings.Cut(text, "|")
			got, err := newParser(t, "", "UTC").Parse(date, clock)
			if err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("%q is %s (%v), want an error with %q", text, show(got), err, cause)
			}
		}
	}
}

func TestOneSoundDateSettlesTheOrder(t *testing.T) {
	p := newParser(t, "", "UTC")
	for _, bad := range []string{"31/02/2024", "13/01/2024 25:00", "13/01/1900"} {
		if _, err := p.Parse(bad, ""); err == nil || p.Order() != "" {
			t.Fatalf("%s gave %v, and the order %q", bad, err, p.Order())
		}
	}
	if _, err := p.Parse("01/02/2024", ""); !errors.Is(err, ErrUnsettled) {
		t.Fatalf("got %v, want ErrUnsettled", err)
	}
	if _, err := p.Parse("01/13/2024", ""); err != nil || p.Order() != MonthFirst {
		t.Fatalf("got %v, and the order %q", err, p.Order())
	}
	if got, _ := p.Parse("01/02/2024", ""); show(got) != "2024-01-02 00:00:00" {
		t.Errorf("got %s", show(got))
	}
	if _, err := p.Parse("13/01/2024", ""); err == nil {
		t.Error("a day-first date is accepted among month-first ones")
	}
}

func TestZones(t *testing.T) {
	for _, c := range []struct {
		zone, text, want string
		flags            Instant
	}{
		{"Europe/Berlin", "2024-07-01 12:00", "2024-07-01 10:00:00", Instant{Local: true}},
		{"Europe/Berlin", "2024-10-27 01:59:59", "2024-10-26 23:59:59", Instant{Local: true}},
		{"Europe/Berlin", "2024-10-27 02:00", "2024-10-27 01:00:00", Instant{Local: true, Repeated: true}},
		{"Europe/Berlin", "2024-10-27 03:00", "2024-10-27 02:00:00", Instant{Local: true}},
		{"Europe/Berlin", "2024-10-27 02:30+02:00", "2024-10-27 00:30:00", Instant{}},
		{"Europe/London", "2014-03-30 01:15", "2014-03-30 01:15:00", Instant{Local: true, Skipped: true}},
		{"Europe/London", "2014-03-30 02:00", "2014-03-30 01:00:00", Instant{Local: true}},
		{"America/New_York", "2024-11-03 01:30", "2024-11-03 06:30:00", Instant{Local: true, Repeated: true}},
		{"Australia/Lord_Howe", "2024-10-06 02:15", "2024-10-05 15:45:00", Instant{Local: true, Skipped: true}},
		{"Asia/Tokyo", "1706696130.0005", "2024-01-31 10:15:30", Instant{Finer: true}},
	} {
		got, err := newParser(t, "", c.zone).Parse(c.text, "")
		c.flags.Millis = got.Millis
		if err != nil || show(got) != c.want || got != c.flags {
			t.Errorf("%s in %s is %s, %+v (%v), want %s, %+v", c.text, c.zone, show(got), got, err, c.want, c.flags)
		}
	}
}

func TestReadsWhatTheStandardLibraryWrites(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	p := newParser(t, "", "America/Sao_Paulo")
	for range 5000 {
		want := time.UnixMilli(1e12 + random.Int64N(1e12)).In(p.zone)
		for _, text := range []string{want.Format(time.RFC3339Nano), want.Format("2 Jan 2006 3:04:05.000 PM"), strconv.FormatInt(want.UnixNano(), 10)} {
			got, err := p.Parse(text, "")
			isLater := got.Repeated && got.Millis == want.Add(time.Hour).UnixMilli()
			if err != nil || got.Millis != want.UnixMilli() && !isLater {
				t.Fatalf("%q is %s (%v), want %v", text, show(got), err, want.UTC())
			}
		}
	}
}

func TestTheShortCutReadsWhatTheScannerDoes(t *testing.T) {
	taken := 0
	for _, base := range []string{"2024-02-29T10:15:30.250Z", "2023-12-31 23:59:59", "2023-02-20T20:50:50Z"} {
		for i := range len(base) {
			for _, c := range "0123456789:-.,/ TZ+" {
				text := base[:i] + string(c) + base[i+1:]
				got, isISO := readISO(text)
				if !isISO {
					continue
				}
				taken++
				if want, err := newParser(t, "", "UTC").scan(text, ""); got != want || err != nil {
					t.Errorf("%s gives %v, and the scanner %v and %v", text, got, want, err)
				}
			}
		}
	}
	if taken < 300 {
		t.Errorf("the short cut has taken only %d texts", taken)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("2024-01-31T10:15:30.25+01:00", "")
	f.Add("31.01.2024", "7 pm")
	f.Add("1706696130,25", "")
	f.Add("Wed, Jan 31, 2024", "101530")
	f.Fuzz(func(t *testing.T, date, clock string) {
		got, err := newParser(t, "", "UTC").Parse(date, clock)
		if err != nil {
			return
		}
		if year := time.UnixMilli(got.Millis).UTC().Year(); year < 1970 || year > 2199 {
			t.Errorf("the year is %d", year)
		}
		want, err := time.Parse(time.RFC3339Nano, date)
		if err == nil && clock == "" && got.Millis != want.UnixMilli() {
			t.Errorf("got %s, and the standard library %v", show(got), want.UTC())
		}
	})
}
