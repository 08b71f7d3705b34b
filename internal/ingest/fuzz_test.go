package ingest

import (
	"bytes"
	"encoding/json"
	"math"
	"math/big"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	segment "github.com/segmentio/encoding/json"

	"github.com/tracekit/tracekit/internal/base/textfile"
)

func FuzzNumbers(f *testing.F) {
	for _, seed := range []string{"0970", "-1,50", "53.343307", "9007199254740993", "1e3", "-0.0", "3.0000000000000000001", ".5"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		pointed := strings.Replace(text, ",", ".", 1)
		want, err := strconv.ParseFloat(pointed, 64)
		if got, isPlain := parsePlain(text); isPlain && (err != nil || math.Float64bits(got) != math.Float64bits(want)) {
			t.Errorf("got %v, and strconv %v (%v)", got, want, err)
		}
		form := numberForm(text)
		if _, err := parseDouble(text); form != word && err != nil {
			t.Errorf("it counts as a number, but: %v", err)
		}
		if form&whole == 0 {
			return
		}
		got := parseLong(text)
		exact, isInteger := new(big.Int).SetString(text, 10)
		if float64(got) != want || isInteger && exact.Cmp(big.NewInt(got)) != 0 {
			t.Errorf("as a whole number it is %d", got)
		}
	})
}

// leaves counts the values that the standard library finds outside arrays.
func leaves(decoder *json.Decoder, depth int) (count int) {
	_, _ = decoder.Token() // The text is known to be valid.
	for decoder.More() {
		_, _ = decoder.Token()
		var value json.RawMessage
		_ = decoder.Decode(&value)
		if value[0] == '{' && depth < maxDepth {
			count += leaves(json.NewDecoder(bytes.NewReader(value)), depth+1)
		} else {
			count++
		}
	}
	return count
}

func FuzzJSONLine(f *testing.F) {
	f.Add(`{"a":1,"A":{"b":[1,{"c":null}],"":"\u00e9"},"d":true,"d":{}}`)
	f.Add(strings.Repeat(`{"a":`, maxDepth+2) + "1" + strings.Repeat("}", maxDepth+2))
	f.Fuzz(func(t *testing.T, line string) {
		flat := &flattener{row: &row{columns: newColumns()}, tokens: segment.NewTokenizer(nil)}
		err := flat.addLine(line)
		if !strings.HasPrefix(line, "{") || flat.row.columns.err != nil {
			return
		}
		if valid := json.Valid([]byte(line)) && utf8.ValidString(line); valid != (err == nil) {
			t.Fatalf("valid is %v, and the error %v", valid, err)
		}
		if err == nil {
			wantEqual(t, len(flat.row.cells), leaves(json.NewDecoder(strings.NewReader(line)), 1))
		}
		for _, c := range flat.row.cells {
			if c.hint == nested && !json.Valid([]byte(c.text)) {
				t.Errorf("%q is not JSON", c.text)
			}
		}
	})
}

func FuzzGPX(f *testing.F) {
	f.Add(ride)
	f.Add("<gpx><name/><trkpt><trkpt/></trkpt></gpx><gpx/>")
	f.Fuzz(func(t *testing.T, file string) {
		text, err := textfile.New(strings.NewReader("\n" + file))
		check(t, err)
		g := &gpxReader{text: text, decoder: text.XML(), row: &row{columns: newColumns()}}
		for g.nextPoint() == nil {
			if g.row.at(g.row.columns.find("lat")).hint == absent || g.row.place < 2 {
				t.Errorf("a point has no latitude or no line: %+v", g.row)
			}
		}
	})
}
