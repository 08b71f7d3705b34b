package simtime

import (
	"testing"
	"time"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"32400": 9 * time.Hour, "9h": 9 * time.Hour, "09:00": 9 * time.Hour,
		"09:00:00": 9 * time.Hour, " 9:00 ": 9 * time.Hour,
		"0.1": 100 * time.Millisecond, "1h 30m": 90 * time.Minute, "25:00:00.5": 25*time.Hour + 500*time.Millisecond,
		"1:02:03:04": 26*time.Hour + 3*time.Minute + 4*time.Second, "0": 0,
	} {
		if got, err := Parse(text); got != want || err != nil {
			t.Errorf("Parse(%q) = %v, %v, want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "-1", "-1s", "9:75", "1,5", "NaN", "1e3", "9am", "99999999999999999999"} {
		if got, err := Parse(text); err == nil {
			t.Errorf("Parse(%q) = %v, want an error", text, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"32400", "9h", "09:00", "1:02:03:04.005"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d, err := Parse(text)
		if err != nil {
			return
		}
		if again, err := Parse(Format(d)); again != d || err != nil {
			t.Errorf("%q is %v, written %q, which reads as %v, %v", text, d, Format(d), again, err)
		}
	})
}
