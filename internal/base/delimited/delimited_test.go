package delimited

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/tracekit/tracekit/internal/base/textfile"
)

func textOf(t *testing.T, content string) *textfile.Reader {
	t.Helper()
	text, err := textfile.New(strings.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func hasTime(names []string, _ int) bool { return slices.Contains(names, "time") }

// transcript gives the header, and then each row after its line.
func transcript(t *testing.T, r *Reader) string {
	t.Helper()
	text := strings.Join(r.Header, "·")
	for {
		cells, err := r.Read()
		switch {
		case errors.Is(err, io.EOF):
			return text
		case errors.Is(err, ErrBadRow):
			text += fmt.Sprintf(" / %d: <%s> %v", r.Line(), r.Raw(), err)
		case err != nil:
			t.Fatal(err)
		default:
			text += fmt.Sprintf(" / %d: %s", r.Line(), strings.Join(cells, "·"))
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, c := range map[string]struct{ file, want string }{
		"commas":         {"time,v\n1,2", "time·v / 2: 1·2"},
		"decimal commas": {"time;v\r\n1,5;2,5\r\n", "time·v / 2: 1,5·2,5"},
		"tabs":           {"time\tv, km/h\n1\ta;b\n", "time·v, km/h / 2: 1·a;b"},
		"bars":           {"time|v\n1|2\n", "time·v / 2: 1·2"},
		"spaces":         {"time v\n1 2\n", "time·v / 2: 1·2"},
		"old Mac":        {"time,v\r1,2\r3,4\r", "time·v / 2: 1·2 / 3: 3·4"},
		"titles":         {"sep=;\nCounts by time and site;;\n;;\ntime;v;w\n1;2;3\n", "time·v·w / 5: 1·2·3"},
		"quote in title": {"\"Counts\ntime,v\n1,2\n", "time·v / 3: 1·2"},
		"empty rows":     {"time,v\n\n , \n1,2\n,\n", "time·v / 4: 1·2"},
		"padded":         {"time, v\n1, \"a, b\"\n2, c\n", "time·v / 2: 1·a, b / 3: 2·c"},
		"ends in commas": {"time,v,\n1,2\n3,4,,\n", "time·v / 2: 1·2 / 3: 3·4"},
		"joined files":   {"\ufefftime,v\n1,2\n\ufefftime,v\n3,4\n", "time·v / 2: 1·2 / 4: 3·4"},
		"quotes":         {"time,v\n1,\"a \"\"b\"\"\r\n\r\nc\"\n2,5\" pipe\n", "time·v / 2: 1·a \"b\"\n\nc / 5: 2·5\" pipe"},
		"wrong widths":   {"time,v\n1\n2,3,4\n5,6\n", "time·v / 2: <1> it has 1 field, and the header 2 / 3: <2,3,4> it has 3 fields, and the header 2 / 4: 5·6"},
		"stray quotes": {"time,v\n1,\"a\n2,b\n3,\"c\n\n4,d\n", "time·v / 2: <1,\"a> it opens a quote that is not closed properly / 3: 2·b" +
			" / 4: <3,\"c> it opens a quote that is not closed properly / 6: 4·d"},
	} {
		t.Run(name, func(t *testing.T) {
			found, err := Find(textOf(t, c.file), hasTime)
			if err != nil {
				t.Fatal(err)
			}
			if got := transcript(t, found); got != c.want {
				t.Errorf("Find gives\n%s\nwant\n%s", got, c.want)
			}
			guessed, err := Guess(textOf(t, c.file))
			if err != nil {
				t.Fatal(err)
			}
			if !slices.Equal(guessed.Header, found.Header) {
				t.Errorf("Guess takes %q for the header", guessed.Header)
			}
		})
	}
}

func TestNamedColumns(t *testing.T) {
	for file, want := range map[string]string{
		"1,2\n3,\n":      "a·b / 1: 1·2 / 2: 3·",
		"1,5;2\n3;4,5\n": "a·b / 1: 1,5·2 / 2: 3·4,5",
		"a,b\n1,2\n":     "a·b / 2: 1·2",
		"1;2;3\n":        "a·b / 1: <1;2;3> it has 3 fields, for 2 names",
	} {
		if got := transcript(t, Named(textOf(t, file), []string{"a", "b"})); got != want {
			t.Errorf("%q gives %q, want %q", file, got, want)
		}
	}
}

func TestLimits(t *testing.T) {
	if _, err := Find(textOf(t, strings.Repeat("title\n", topRows)+"time,v\n"), hasTime); !errors.Is(err, ErrNoHeader) {
		t.Errorf("a header below the top gives %v", err)
	}
	r := Named(textOf(t, strings.Repeat("x", textfile.MaxItemBytes+1<<20)), []string{"a"})
	if _, err := r.Read(); !errors.Is(err, textfile.ErrLongItem) {
		t.Errorf("a long line gives %v", err)
	}
	const rows = 20
	long := "2," + strings.Repeat("x", 1<<20) + "\n"
	r = Named(textOf(t, "1,\"a\n"+strings.Repeat(long, rows)), []string{"a", "b"})
	if _, err := r.Read(); !errors.Is(err, ErrBadRow) {
		t.Errorf("a stray quote in a large file gives %v", err)
	}
	for line := 2; line < 2+rows; line++ {
		if _, err := r.Read(); err != nil || r.Line() != line {
			t.Fatalf("line %d is read as %d (%v)", line, r.Line(), err)
		}
	}
}

func FuzzReadsWhatIsWritten(f *testing.F) {
	f.Add("a \"b\"", "c,\nd", uint8(3))
	f.Add("", "\"\n\"", uint8(0))
	f.Fuzz(func(t *testing.T, a, b string, choice uint8) {
		if strings.ContainsAny(a+b, "\r\ufeff") {
			t.Skip("line ends and byte-order marks are not kept")
		}
		var file strings.Builder
		w := csv.NewWriter(&file)
		w.Comma = rune(separators[int(choice)%len(separators)])
		want := []string{"1", a, b}
		if err := w.WriteAll([][]string{want, want}); err != nil {
			t.Fatal(err)
		}
		r := newReader(textOf(t, file.String()), byte(w.Comma))
		r.Header = []string{"time", "a", "b"}
		for range 2 {
			if got, err := r.Read(); err != nil || !slices.Equal(got, want) {
				t.Fatalf("%q gives %q (%v)", &file, got, err)
			}
		}
	})
}

func FuzzAnyText(f *testing.F) {
	f.Add("title\ntime;v\n1;\"a\nb\"\n2;\"c\n3;d;e\n")
	f.Add("a, b\r1, \"2\r")
	f.Fuzz(func(t *testing.T, file string) {
		r, err := Guess(textOf(t, "\n"+file))
		for line := 0; err == nil || errors.Is(err, ErrBadRow); line = r.Line() {
			var cells []string
			cells, err = r.Read()
			if r.Line() <= line || err == nil && len(cells) != len(r.Header) {
				t.Fatalf("after line %d comes line %d, with %q under %q", line, r.Line(), cells, r.Header)
			}
		}
		if !errors.Is(err, io.EOF) && !errors.Is(err, ErrNoHeader) {
			t.Error(err)
		}
	})
}
