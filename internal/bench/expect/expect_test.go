package expect

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func load(tb testing.TB, file string, s Settings) (*Checker, error) {
	s.File = filepath.Join(tb.TempDir(), "expected")
	if err := os.WriteFile(s.File, []byte(file), 0o666); err != nil {
		tb.Fatal(err)
	}
	return Load(tb.Context(), s)
}

func TestVerdicts(t *testing.T) {
	const two = "id,n\na,1\nb,2\n"
	for name, c := range map[string]struct {
		file, key, tolerance string
		updates              bool
		// A message is a value, or a key and then | for a deletion.
		messages []string
		// want is the counts of correct, wrong, missing and extra rows, and shows is a part of the differences.
		want, shows string
	}{
		"all right, in any order and with more members": {
			file: two, messages: []string{`{"id":"b","n":2,"x":0}`, `{"N":1.0,"ID":"a"}`}, want: "2 0 0 0"},
		"one of each": {
			file: two + "c,3\n", messages: []string{`{"id":"a","n":1}`, `{"id":"b","n":5}`, `{"id":"d","n":1}`},
			want: "1 1 1 1", shows: `{wrong id=b n is 5, not 2} {missing id=c } {extra id="d" no such row is expected}`},
		"a repeat is extra": {
			file: two, messages: []string{`{"id":"a","n":1}`, `{"id":"a","n":1}`}, want: "1 0 1 1", shows: "it came again"},
		"a right answer counts after a wrong one, and before": {
			file: two, want: "2 0 0 2",
			messages: []string{`{"id":"a","n":0}`, `{"id":"a","n":1}`, `{"id":"b","n":2}`, `{"id":"b","n":0}`}},
		"the last update counts": {
			file: two, updates: true, want: "1 1 0 0",
			messages: []string{`{"id":"a","n":0}`, `{"id":"a","n":1}`, `{"id":"b","n":2}`, `{"id":"b","n":0}`}},
		"deletions": {
			file: two, updates: true, want: "0 0 2 1",
			messages: []string{`{"id":"a","n":1}`, `{"id":"a"}|`, `{"id":"c"}`, `c|`, `{"id":"d"}`, `{"id":"d"}`}},
		"a deletion without --updates": {file: two, messages: []string{`a|`}, want: "0 0 2 1", shows: "add --updates"},
		"no JSON":                      {file: two, messages: []string{`a,1`, `[]`, `null`}, want: "0 0 2 3"},
		"a member that is left out":    {file: two, messages: []string{`{"id":"a"}`}, want: "0 1 1 0", shows: "n is null"},
		"nulls": {
			file: "id,n\na,\nb,\nc,1\n", messages: []string{`{"id":"a"}`, `{"id":"b","n":0}`}, want: "1 1 1 0"},
		"sums in another order": {
			file: "id,n\na,0.3\nb,0.3\n", want: "1 1 0 0",
			messages: []string{`{"id":"a","n":0.30000000000000004}`, `{"id":"b","n":0.300001}`}},
		"large integers are exact": {
			file: "id,n\na,9007199254740993\n", messages: []string{`{"id":"a","n":9007199254740992}`}, want: "0 1 0 0"},
		"a tolerance does not grow with a large number": {
			file: "id,n\na,1577865610000\n", tolerance: "0.01", messages: []string{`{"id":"a","n":1577865610001.0}`},
			want: "0 1 0 0"},
		"large integers under a tolerance": {
			file: "id,n\na,1577836814000000001\nb,1577836814000000001\n", tolerance: "1", want: "1 1 0 0",
			messages: []string{`{"id":"a","n":1577836814000000002}`, `{"id":"b","n":1577836814000000003}`}},
		"text with commas": {
			file: "id,n,m\na,\"1,2,3\",\"48.1,11.5\"\n", want: "1 0 0 0",
			messages: []string{`{"id":"a","n":"1,2,3","m":"48.1,11.5"}`}},
		"an inner object that may be null": {
			file: `{"id":"a","w":{"s":1}}` + "\n" + `{"id":"b","w":null}` + "\n" + `{"id":"c","w":null}`, want: "2 1 0 0",
			messages: []string{`{"id":"a","w":{"s":1}}`, `{"id":"b","w":null}`, `{"id":"c","w":{"s":1}}`}},
		"numbers in any spelling": {
			file: "id,n\na,nan\nb, 12.5\nc,12.50\nd,inf\n", tolerance: "0.01", want: "4 0 0 0",
			messages: []string{`{"id":"a","n":"NaN"}`, `{"id":"b","n":12.501}`, `{"id":"c","n":12.5}`, `{"id":"d","n":"Infinity"}`}},
		"the keys of deletions": {
			file: two, updates: true, want: "1 0 1 1",
			messages: []string{`{"id":"a","n":1}`, `{"id":"b","n":2}`, `"a"|`, `{"k":"b"}|`}},
		"a difference": {
			file: two, tolerance: "0.5", messages: []string{`{"id":"a","n":1.5}`, `{"id":"b","n":2.6}`}, want: "1 1 0 0"},
		"a share": {
			file: two, tolerance: "10%", messages: []string{`{"id":"a","n":1.15}`, `{"id":"b","n":2.15}`}, want: "1 1 0 0"},
		"times in each engine's spelling": {
			file: "id\n2020-01-01 08:00:10+00\n2020-01-01 08:00:20+00\n2020-01-01 08:00:30.5+00\n2020-01-01 08:00:40+00\n",
			want: "4 0 0 0", messages: []string{`{"id":"2020-01-01T09:00:10+01:00"}`, `{"id":1577865620000}`,
				`{"id":"2020-01-01 08:00:30.500"}`, `{"id":"2020-01-01 08:00:40Z"}`}},
		"ids that look like numbers": {
			file: "id,n\n1.1,1\n1.10,2\n", messages: []string{`{"id":"1.10","n":2}`, `{"id":"1.1","n":1}`}, want: "2 0 0 0"},
		"a number as a key": {
			file: "id\n1\n2.50\n", messages: []string{`{"id":1.0}`, `{"id":2.5}`}, want: "2 0 0 0"},
		"keys whose parts run together": {
			file: "a,b\nx,yz\n", key: "a,b", messages: []string{`{"a":"xy","b":"z"}`}, want: "0 0 1 1"},
		"objects and lists": {
			file: `{"w":{"id":"a"},"n":[1,2.5],"ok":true}` + "\n" + `{"w":{"id":"b"},"n":[1]}`, key: "w.id",
			tolerance: "0.1", want: "1 1 0 0",
			messages: []string{`{"w":{"id":"a"},"n":[1.0, 2.55],"ok":true}`, `{"w":{"id":"b"},"n":[1,1]}`}},
		"a spreadsheet's file": {
			file: "\ufeffid;ok\r\na;TRUE\r\n\r\n", messages: []string{`{"id":"a","ok":true}`}, want: "1 0 0 0"},
		"nothing is expected": {file: "", messages: []string{`{"id":"a"}`}, want: "0 0 0 1"},
	} {
		t.Run(name, func(t *testing.T) {
			tolerance, _ := ParseTolerance(c.tolerance)
			key := strings.Split(cmp.Or(c.key, "id"), ",")
			checker, err := load(t, c.file, Settings{Key: key, Updates: c.updates, Tolerance: tolerance})
			if err != nil {
				t.Fatal(err)
			}
			for _, message := range c.messages {
				if key, deletes := strings.CutSuffix(message, "|"); deletes {
					checker.Add([]byte(key), nil, 0)
				} else {
					checker.Add(nil, []byte(message), 0)
				}
			}
			a := checker.Answers()
			got := fmt.Sprint(a.Correct, a.Wrong, a.Missing, a.Extra)
			if got != c.want || !strings.Contains(fmt.Sprint(a.Differences), c.shows) {
				t.Errorf("got %s and %v, want %s and %s", got, a.Differences, c.want, c.shows)
			}
		})
	}
}

func TestAnUpdatedRowIsTimedFromWhenItStayedRight(t *testing.T) {
	checker, err := load(t, "id,n,due\na,1,5000\n", Settings{Key: []string{"id"}, Due: "due", Updates: true})
	if err != nil {
		t.Fatal(err)
	}
	for micros, n := range []int{1, 0, 1, 1} {
		checker.Add(nil, fmt.Appendf(nil, `{"id":"a","n":%d}`, n), int64(micros))
		if checker.Complete() != (n == 1) {
			t.Errorf("after message %d, it is complete: %v", micros, checker.Complete())
		}
	}
	if got := maps.Collect(checker.Arrivals()); len(got) != 1 || got[5000].Micros != 2 {
		t.Errorf("got %v, want the third message", got)
	}
}

func TestBadFilesAreNamed(t *testing.T) {
	for file, want := range map[string]string{
		"ids,due\na,1\n":                   `--key names "id", which is no column of`,
		"id,n\na,1\n":                      `--due names "due"`,
		"id,due\na,1\nb,1\na,2\n":          "rows 1 and 3 both have id=a",
		"id,due\na,soon\n":                 `row 1 has "soon" in --due due`,
		"id,due\na,1\nb,1,2\nc,1\n":        "line 3",
		`{"id":"a","due":1}` + "\n{\"id\n": "line 2: it is not valid JSON",
		"id;due;n\na;1;2,5\nb;1;3\n":       "n has numbers such as 2,5",
		"id;due;n\na;1;1.002,5\n":          "n has numbers such as 1.002,5",
		"id;due;n\na;1;1,002.5\n":          "n has numbers such as 1,002.5",
		"PAR1 and no more":                 "cannot read",
	} {
		_, err := load(t, file, Settings{Key: []string{"id"}, Due: "due"})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", file, err, want)
		}
	}
}

// Whatever a message holds, it counts exactly once.
func FuzzAdd(f *testing.F) {
	f.Add([]byte(`{"id":"2020-01-01 08:00:10","n":[1,{"a":null}],"w":{"x":1e3}}`))
	path := filepath.Join(f.TempDir(), "expected")
	if err := os.WriteFile(path, []byte(`{"id":"2020-01-01T08:00:10Z","n":[1,{"a":2}],"w":{"x":1000}}`), 0o666); err != nil {
		f.Fatal(err)
	}
	checker, err := Load(f.Context(), Settings{File: path, Key: []string{"id"}})
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, message []byte) {
		before := checker.Answers()
		checker.Add(nil, message, 0)
		after := checker.Answers()
		if after.Extra-after.Missing != before.Extra-before.Missing+1 {
			t.Errorf("%+v became %+v", before, after)
		}
	})
}
