package setting

import (
	"testing"
	"time"
)

func TestBytes(t *testing.T) {
	for text, want := range map[string]int{
		"0": 0, "500": 500, "500 B": 500, "16,384": 16384, "16KiB": 16384, "16ki": 16384, "1.5k": 1500,
		"1MB": 1e6, "2 GiB": 2 << 30, "9999999gb": 1e15,
	} {
		if got, err := Bytes(text); got != want || err != nil {
			t.Errorf("%q gives %d, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "-1", "1,5MB", "KiB", "1e3", "1 TB"} {
		if got, err := Bytes(text); err == nil {
			t.Errorf("%q gives %d", text, got)
		}
	}
}

func TestShare(t *testing.T) {
	for text, want := range map[string]float64{"0": 0, "7%": 0.07, "0.07": 0.07, "0.1 %": 0.001, "100%": 1} {
		if got, err := Share(text); got != want || err != nil {
			t.Errorf("%q gives %g, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "1", "101%", "-1%", "NaN"} {
		if got, err := Share(text); err == nil {
			t.Errorf("%q gives %g", text, got)
		}
	}
}

func TestEveryDefaultCanBeTypedBack(t *testing.T) {
	o := DefaultOptions()
	setters := Replay(&o)
	for name, text := range Defaults {
		if err := setters[name](text); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	if err := o.Check(); err != nil {
		t.Error(err)
	}
}

func TestBeginTakesATimeOrADateAndTheLastCounts(t *testing.T) {
	o := DefaultOptions()
	set := Replay(&o)["begin"]
	for _, c := range []struct {
		text  string
		since time.Duration
		date  time.Time
	}{
		{"09:00", 9 * time.Hour, time.Time{}},
		{"2024-10-07", 0, time.Date(2024, 10, 7, 0, 0, 0, 0, time.UTC)},
		{"2024-10-07T06:30+02:00", 0, time.Date(2024, 10, 7, 4, 30, 0, 0, time.UTC)},
		{"2024.5", 2024500 * time.Millisecond, time.Time{}},
	} {
		if err := set(c.text); err != nil || o.Begin != c.since || !o.BeginAt.Equal(c.date) {
			t.Errorf("%q gives %v and %v, %v", c.text, o.Begin, o.BeginAt, err)
		}
	}
	for _, text := range []string{"07.10.2024", "2024-13-45", "1900-01-01"} {
		if err := set(text); err == nil {
			t.Errorf("%q gives %v", text, o.BeginAt)
		}
	}
}
