package report

import (
	"bytes"
	"image"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tracekit/tracekit/internal/fixture"
	"github.com/tracekit/tracekit/schema"
)

func TestRealDataHasARateAndWithPositionsAMap(t *testing.T) {
	for _, hasPositions := range []bool{false, true} {
		d := fixture.Kinds()
		if !hasPositions {
			d.Moving = nil
		}
		dataset := fixture.WriteOwn(t, fixture.RealManifest(time.Minute, d), fixture.KindsRows(100, 10))
		var buf bytes.Buffer
		if err := Write(t.Context(), &buf, dataset, func(float64) {}); err != nil {
			t.Fatal(err)
		}
		page := buf.String()
		if strings.Contains(page, `aria-label="Map"`) != hasPositions {
			t.Errorf("the map is wrongly there or missing, with positions %t", hasPositions)
		}
		if !strings.Contains(page, "a minute; times are in UTC") || strings.Contains(page, "Noise") {
			t.Errorf("the page has no rate, or speaks of noise:\n%s", page)
		}
	}
}

func TestTicksOfRealDataAreRoundDatesAndTimes(t *testing.T) {
	m := fixture.RealManifest(time.Second, fixture.Kinds())
	for span, want := range map[time.Duration][]string{
		20 * time.Minute: {"7 Oct 2024", "00:05", "00:10", "00:15"},
		2 * day:          {"7 Oct 2024", "12:00", "8 Oct 2024", "12:00"},
		31 * day:         {"8 Oct 2024", "14 Oct 2024", "20 Oct 2024", "26 Oct 2024", "1 Nov 2024"},
	} {
		var got []string
		for _, label := range timeTicks(&m, span) {
			got = append(got, label)
		}
		if !slices.Equal(got, want) {
			t.Errorf("over %s the ticks are %q, want %q", span, got, want)
		}
	}
}

func TestALonePositionIsLargeEnoughToSee(t *testing.T) {
	r := newRaster(&schema.Bounds{South: 53, West: -6, North: 53, East: -6})
	r.add(r.project(point{}), 0)
	picture := image.NewNRGBA(image.Rect(0, 0, int(r.width)*mapPixels, int(r.height)*mapPixels))
	r.dots(picture)
	if opaque := bytes.Count(picture.Pix, []byte{255}); opaque < 100 {
		t.Errorf("the dot has %d pixels", opaque)
	}
}
