package stamp

import (
	"math"
	"testing"
	"testing/quick"

	"github.com/tracekit/tracekit/replay"
)

func read(text string) (s Stamp, ok bool) {
	ok = s.Read([]replay.Header{{Key: "other", Value: []byte("1")}, {Key: Key, Value: []byte(text)}})
	return s, ok
}

func TestFormat(t *testing.T) {
	want := Stamp{Stream{482913377, 1, 3, 7}, 2, 17, 12345, 1798193709123456, 120, true}
	const text = "482913377 1 3 7 2 17 12345 1798193709123456 120 1"
	if got := string(want.Append(nil)); got != text {
		t.Errorf("got %q", got)
	}
	for text, sound := range map[string]bool{
		text: true, text + " later fields": true,
		"": false, text[:len(text)-2]: false, text + "x": false, "-" + text: false, " " + text: false,
		"2147483648 1 3 7 2 17 12345 1798193709123456 120 1": false,
		"1 1 3 7 2 17 12345 17981937091234567 120 1":         false,
	} {
		if got, ok := read(text); ok != sound || ok && got != want {
			t.Errorf("%q gave %+v, %v", text, got, ok)
		}
	}
}

func TestRoundTrip(t *testing.T) {
	err := quick.Check(func(run, place int32, number, sent, late uint64, warmup bool) bool {
		want := Stamp{
			Stream{run & math.MaxInt32, 9999, 255, 9999}, 9999, place & math.MaxInt32,
			int64(number % 1e13), int64(sent % 1e16), int64(late % 1e11), warmup,
		}
		text := want.Append(nil)
		got, ok := read(string(text))
		return ok && got == want && len(Key)+len(text) < MaxBytes
	}, nil)
	if err != nil {
		t.Error(err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add("1 0 3 7 0 17 5 1798193709123456 120 0")
	f.Fuzz(func(t *testing.T, text string) {
		if first, ok := read(text); ok {
			again, ok := read(string(first.Append(nil)))
			if !ok || again != first || min(first.Number, first.Sent, first.Late, int64(first.Place)) < 0 {
				t.Errorf("%q gave %+v and then %+v", text, first, again)
			}
		}
	})
}
