//go:build unix

package e2e

import (
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tracekit/tracekit/internal/fixture"
)

// reportedIncident returns a capture of the example's first 20 minutes, which have a blocked lane and a dead loop.
func reportedIncident(t *testing.T) string {
	t.Helper()
	program, sc := wheel.tracekit(t), incident(t)
	return once(t, "reported-incident", func(path string) {
		program.ok(t, append([]string{"capture"}, sc.args("--end", "20m", "-o", path)...)...)
	})
}

// reportOf returns the path of a new page.
func reportOf(t *testing.T, inputs ...string) string {
	t.Helper()
	path := output(t) + ".html"
	tracekit(t).ok(t, append([]string{"report", "-o", path}, inputs...)...)
	return path
}

// found returns what the groups of a pattern first match in a page.
func found(t *testing.T, page, pattern string) []string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(strings.ReplaceAll(page, "\u00a0", " "))
	if match == nil {
		t.Fatalf("nothing matches %s", pattern)
	}
	return match[1:]
}

func foundNumbers(t *testing.T, page, pattern string) (numbers []float64) {
	t.Helper()
	for _, text := range found(t, page, pattern) {
		number, err := strconv.ParseFloat(strings.ReplaceAll(text, ",", ""), 64)
		check(t, err)
		numbers = append(numbers, number)
	}
	return numbers
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	between(t, what, got, want-tolerance, want+tolerance)
}

// jamIn returns the cells of the first diagram whose colour stands for under 30 km/h. They are in percent, from the
// top left.
func jamIn(t *testing.T, page string) (left, right, top, bottom float64) {
	t.Helper()
	encoded := found(t, page, `preserveAspectRatio="none" href="data:image/png;base64,([^"]*)"`)[0]
	encoded = strings.ReplaceAll(encoded, "&#43;", "+")
	picture, err := png.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
	check(t, err)
	var jam image.Rectangle
	size := picture.Bounds().Size()
	for y := range size.Y {
		for x := range size.X {
			if red, green, _, _ := picture.At(x, y).RGBA(); red>>8 >= 165 && green>>8 < 99 {
				jam = jam.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	percent := func(part, whole int) float64 { return 100 * float64(part) / float64(whole) }
	return percent(jam.Min.X, size.X), percent(jam.Max.X, size.X), percent(jam.Min.Y, size.Y), percent(jam.Max.Y, size.Y)
}

func TestTheReportShowsTheJamWhereDuckDBFindsIt(t *testing.T) {
	t.Parallel()
	dataset := reportedIncident(t)
	page := readFile(t, reportOf(t, dataset))

	// The motorway runs so nearly from west to east that a longitude tells how far along it a place lies.
	const motorway = `CREATE VIEW motorway AS FROM vehicles WHERE edge_id IN ('approach', 'merging', 'main');
		CREATE MACRO down(l) AS (SELECT 100 * (max(m.lon) - l) / (max(m.lon) - min(m.lon)) FROM motorway m);`
	want := figures(t, motorway+`SELECT min(cell) * 10 / 12, (max(cell) + 1) * 10 / 12, min(y), max(y) + 1 FROM (
		SELECT floor((seconds(time) - 1) / 10) AS cell, floor(down(motorway.lon)) AS y FROM motorway
		GROUP BY ALL HAVING avg(speed_kmh) < 30)`, dataset)
	left, right, top, bottom := jamIn(t, page)
	for i, got := range []float64{left, right, top, bottom} {
		near(t, "the jam's "+[]string{"begin", "end", "head", "tail"}[i], got, want[i], 2)
	}

	want = figures(t, motorway+`SELECT seconds(time) / 12, seconds("end") / 12, down(events.lon)
		FROM events WHERE subject = 'breakdown.1'`, dataset)
	mark := `class="mark stop"><title>breakdown.1 [^<]*</title><line class="halo" x1="(.*?)%" x2="(.*?)%" y1="(.*?)%"`
	for i, got := range foundNumbers(t, page, mark) {
		near(t, "the stop's "+[]string{"begin", "end", "place"}[i], got, want[i], 0.5)
	}
	matches(t, page, `class="mark sensor_fault"><title>L1 s1: dead</title><line class="halo" x1="75.00%" x2="95.00%"`)

	want = figures(t, `SELECT 100 * avg((speed_kmh < 30)::INT), avg(speed_kmh) FILTER (edge_id = 'ramp')
		FROM vehicles WHERE edge_id NOT LIKE ':%'`, dataset)
	near(t, "the share of slow vehicles", foundNumbers(t, page, `spent ([\d.]+)% of their time`)[0], want[0], 0.06)
	near(t, "the ramp's speed", foundNumbers(t, page, `Route B.*Slowest edge: ramp, with a mean of (\d+) km/h`)[0], want[1], 0.5)
}

func TestTheReportsChartsAgreeWithDuckDB(t *testing.T) {
	t.Parallel()
	dataset := reportedIncident(t)
	page := readFile(t, reportOf(t, dataset))
	// This is the 21st of the 40 bins, in which the queue stands on the second loops.
	const bin = ` AND seconds(time) > 600 AND seconds(time) <= 630`
	const lanes = `(SELECT time, loop_id, unnest(counts) AS n, unnest(speed_kmh) AS v, unnest(occupancy_pct) AS o,
		unnest(heavy_counts) AS h FROM loops) WHERE loop_id = 's2'`
	charts := [][3]string{
		{"Loop counts", "s2", `120 * sum(n) FROM ` + lanes},
		{"Loop speeds", "s2", `sum(n * v) / sum(n) FROM ` + lanes},
		{"Loop occupancy", "s2", `avg(o) FROM ` + lanes},
		{"Heavy vehicles", "s2", `100 * sum(h) / sum(n) FROM ` + lanes},
		{"Radar speeds", "bend", `avg(speed_kmh) FROM radars WHERE true`},
		{"Plates read", "exit", `120 * count(*) FROM plates WHERE plate_camera_id = 'exit'`},
	}
	var queries []string
	for _, c := range charts {
		queries = append(queries, "(SELECT "+c[2]+bin+")")
	}
	for i, want := range figures(t, "SELECT "+strings.Join(queries, ", "), dataset) {
		title, sensor := charts[i][0], charts[i][1]
		figure := found(t, page, `(?s)<b>`+title+`</b>(.*?)</figure>`)[0]
		top := foundNumbers(t, figure, `y="0.00%" dy="4">([\d,.]+)<`)[0]
		y := foundNumbers(t, figure, `[ML]51.25 ([\d.]+)[^"]*"><title>`+sensor+`<`)[0]
		near(t, title, top*(1-y/100), want, top/1000)
	}
	for what, tolerance := range map[string]float64{"Plates misread": 1.2, "GPS drift[^<]*": 0.01} {
		row := foundNumbers(t, page, what+`</td><td[^>]*>([\d.]+)%?</td><td[^>]*>([\d.]+)`)
		near(t, what, row[1], row[0], tolerance)
	}
}

// screenView is what testdata/view_report.py finds at one width.
type screenView struct {
	Overflow, Smallest                float64
	Broken, Cut, Overlaps, KeyColours []string
	CaseWidths                        []float64
	Text                              string
}

type reportView struct {
	Screens    map[int]screenView
	Complaints []string
}

// benchResults returns those of a plain run, a compressed one, one that loses messages and one that measures nothing.
func benchResults(t *testing.T, dataset string) (paths []string) {
	broker := tracekit(t).start(t, "broker", "--listen", "127.0.0.1:0")
	address := regexp.MustCompile(`127\.0\.0\.1:\d+`)
	eventually(t, "the broker serves", func() bool { return address.MatchString(broker.stdout.String()) })
	dir := t.TempDir()
	for i, flags := range []string{
		"--compression none --warmup 0", "--compression zstd --warmup 0",
		"--compression gzip --warmup 0 --drop 5% --drain 3s", "--compression lz4 --warmup 1h",
	} {
		path := filepath.Join(dir, fmt.Sprintf("run%d.json", i))
		args := []string{"bench", dataset, "--to", address.FindString(broker.stdout.String()), "-o", path}
		tracekit(t).ok(t, append(args, strings.Fields("--rate 10000/s --messages 3000 --linger 50ms "+flags)...)...)
		paths = append(paths, path)
	}
	return paths
}

func TestReportsOnAPhoneAndOnPaper(t *testing.T) {
	t.Parallel()
	need(t, "chromium", python.program)
	dataset := reportedIncident(t)
	withoutTruth := output(t) + ".zip"
	tracekit(t).ok(t, "pack", dataset, "--no-truth", "-o", withoutTruth)
	reports := []struct {
		name, path string
		mostPages  int
		says       []string
	}{
		{"dataset", reportOf(t, dataset), 4, []string{`Route B`, `breakdown.1 stops in lane`, `R1 bend`, `S1 meter`}},
		{"without the truth", reportOf(t, withoutTruth), 3, []string{`Slowest places`, `Loop occupancy`}},
		{"a tall map", reportOf(t, fixture.Dataset(t, 120).Path()), 3, []string{`Route B`, `C1 top`}},
		{"results", reportOf(t, benchResults(t, dataset)...), 2, []string{
			`compression=zstd`, `\d× (lower|higher)`, `lost \d+`, `measured nothing`, `cannot show the noise`,
		}},
	}
	args := []string{filepath.Join("testdata", "view_report.py")}
	for _, r := range reports {
		args = append(args, r.path)
	}
	views := decode[map[string]reportView](t, python.ok(t, args...))
	for _, r := range reports {
		view := views[r.path]
		t.Run(r.name+" in the browser", func(t *testing.T) {
			if len(view.Complaints) > 0 {
				t.Errorf("the page loads something, or the browser objects: %q", view.Complaints)
			}
			for _, width := range []int{390, 1100, 710} {
				wantReadable(t, width, view.Screens[width])
				matches(t, view.Screens[width].Text, r.says...)
			}
		})
		t.Run(r.name+" on paper", func(t *testing.T) {
			wantWellFilled(t, pagesOf(t, r.path+".pdf", 50), r.mostPages)
			wantColours(t, pagesOf(t, r.path+".keys.pdf", 72), view.Screens[390].KeyColours)
		})
	}
}

func wantReadable(t *testing.T, width int, s screenView) {
	t.Helper()
	at := fmt.Sprintf(" at %d px", width)
	between(t, "the overflow"+at, s.Overflow, 0, 0)
	between(t, "the smallest text"+at, s.Smallest, 11, 14)
	for what, texts := range map[string][]string{"split over lines": s.Broken, "off the screen": s.Cut, "overlapping": s.Overlaps} {
		if len(texts) > 0 {
			t.Errorf("%s%s: %q", what, at, texts)
		}
	}
	if len(s.CaseWidths) == 0 {
		t.Fatal("the page has no table")
	}
	between(t, "the narrowest name in a table"+at, slices.Min(s.CaseWidths), 120, float64(width))
}

// pagesOf returns the pages of a PDF, at some dots to the inch.
func pagesOf(t *testing.T, pdf string, resolution int) (pages []image.Image) {
	t.Helper()
	need(t, "pdftoppm")
	prefix := output(t)
	command{program: "pdftoppm"}.ok(t, "-png", "-r", strconv.Itoa(resolution), pdf, prefix)
	for _, path := range must(filepath.Glob(prefix + "*")) {
		page, err := png.Decode(strings.NewReader(readFile(t, path)))
		check(t, err)
		near(t, "the paper's width in mm", float64(page.Bounds().Dx())*25.4/float64(resolution), 210, 1)
		near(t, "the paper's height in mm", float64(page.Bounds().Dy())*25.4/float64(resolution), 297, 1)
		pages = append(pages, page)
	}
	return pages
}

// wantWellFilled also finds a map or a diagram that is cut in two, since a page then starts with a picture and not with its caption.
func wantWellFilled(t *testing.T, pages []image.Image, mostPages int) {
	t.Helper()
	between(t, "pages", float64(len(pages)), 1, float64(mostPages))
	for i, page := range pages {
		size := page.Bounds().Size()
		var inked []int
		for y := range size.Y {
			if inkIn(page, y) > 0 {
				inked = append(inked, y)
			}
		}
		if len(inked) == 0 {
			t.Fatalf("page %d is empty", i+1)
		}
		least := 0.6
		if i == len(pages)-1 {
			least = 0.25
		}
		between(t, fmt.Sprintf("the share of page %d in use", i+1), float64(slices.Max(inked)-inked[0])/float64(size.Y), least, 1)
		const rowsPastALineOfText = 14
		solid := 1.0
		for y := range rowsPastALineOfText {
			solid = min(solid, inkIn(page, inked[0]+1+y))
		}
		between(t, fmt.Sprintf("the width of a picture at the top of page %d", i+1), solid, 0, 0.2)
	}
}

// inkIn returns the share of a row that is not white.
func inkIn(page image.Image, y int) float64 {
	width, inked := page.Bounds().Dx(), 0
	for x := range width {
		if red, _, _, _ := page.At(x, y).RGBA(); red>>8 < 250 {
			inked++
		}
	}
	return float64(inked) / float64(width)
}

func wantColours(t *testing.T, pages []image.Image, colours []string) {
	t.Helper()
	seen := map[[3]uint32]bool{}
	for _, page := range pages {
		for y := range page.Bounds().Dy() {
			for x := range page.Bounds().Dx() {
				red, green, blue, _ := page.At(x, y).RGBA()
				seen[[3]uint32{red >> 8, green >> 8, blue >> 8}] = true
			}
		}
	}
	colours = slices.Compact(slices.Sorted(slices.Values(colours)))
	between(t, "colours in the keys", float64(len(colours)), 3, 8)
	for _, colour := range colours {
		var rgb [3]uint32
		_, err := fmt.Sscanf(colour, "#%02x%02x%02x", &rgb[0], &rgb[1], &rgb[2])
		check(t, err)
		if !seen[rgb] {
			t.Errorf("no key is printed in %s", colour)
		}
	}
}
