package fcd

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/base/textfile"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/schema"
)

const (
	cleanXML = `<?xml version="1.0" encoding="UTF-8"?>
<fcd-export>
<timestep time="0.00"><vehicle id="é 1" x="-6.3" y="53.3" angle="90.5" type="car" speed="10" lane="a_b_1"/></timestep>
<timestep time="1.00"><person id="p" x="-6.3" y="53.3" angle="0" speed="1" edge="a_b"/></timestep>
<timestep time="2.00"><vehicle id="é 1" x="-6.2997" y="53.3" angle="90.5" type="car" speed="10" ` +
		`lane="a_b_1"/></timestep>
</fcd-export>
`
	cleanCSV = `timestep_time;vehicle_id;vehicle_x;vehicle_y;vehicle_angle;vehicle_type;` +
		`vehicle_speed;vehicle_lane;vehicle_edge
0.00;é 1;-6.3;53.3;90.5;car;10;a_b_1;
1.00;p;-6.3;53.3;0;walker;1;;a_b
2.00;é 1;-6.2997;53.3;90.5;car;10;a_b_1;
`
)

func cleanParquet() string {
	type row struct {
		Time  float64 `parquet:"timestep_time"`
		ID    string  `parquet:"vehicle_id,optional"`
		X     float64 `parquet:"vehicle_x,optional"`
		Y     float64 `parquet:"vehicle_y,optional"`
		Angle float32 `parquet:"vehicle_angle,optional"`
		Type  string  `parquet:"vehicle_type,optional"`
		Speed float32 `parquet:"vehicle_speed,optional"`
		Lane  string  `parquet:"vehicle_lane,optional"`
	}
	var buf bytes.Buffer
	rows := []row{
		{0, "é 1", -6.3, 53.3, 90.5, "car", 10, "a_b_1"},
		{Time: 1},
		{2, "é 1", -6.2997, 53.3, 90.5, "car", 10, "a_b_1"},
	}
	if err := parquet.Write(&buf, rows); err != nil {
		panic(err)
	}
	return buf.String()
}

func gzipped(text string) string {
	var buf bytes.Buffer
	w := gzip.NewWriter(&buf)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return buf.String()
}

func read(ctx context.Context, text string) (f *File, vehicles []schema.Vehicle, err error) {
	f, err = Open("fcd", strings.NewReader(text), int64(len(text)))
	if err != nil {
		return nil, nil, err
	}
	span := frame.Span{Date: time.Unix(0, 0), Begin: f.First - f.Step, End: f.First + 1000*f.Step, Period: f.Step}
	locate := func(x, y, angle float64) (geo.Point, float64, error) { return geo.Point{Lat: y, Lon: x}, angle, nil }
	for fr, err := range f.Frames(ctx, span, locate) {
		if err != nil {
			return f, vehicles, err
		}
		if fr.Vehicles != nil {
			vehicles = slices.AppendSeq(vehicles, (*schema.Batch)(fr.Vehicles).Vehicles())
		}
	}
	return f, vehicles, nil
}

func TestEveryFormGivesTheSameVehicles(t *testing.T) {
	first := schema.Vehicle{
		Time: time.Unix(0, 0).UTC(), VehicleID: "é 1", Lat: 53.3, Lon: -6.3, SpeedKMH: 36, Heading: 90.5,
		EdgeID: "a_b", LaneIndex: 1, VehicleType: "car", VehicleClass: "unknown",
	}
	second := first
	second.Time, second.Lon = time.Unix(2, 0).UTC(), -6.2997
	for name, text := range map[string]string{
		"XML":             cleanXML,
		"gzipped XML":     gzipped(cleanXML),
		"XML with a mark": "\ufeff" + cleanXML,
		"XML in Latin-1":  strings.NewReplacer("UTF-8", "ISO-8859-1", "é", "\xe9").Replace(cleanXML),
		"XML with H:M:S":  strings.ReplaceAll(cleanXML, `time="`, `time="00:00:0`),
		"CSV":             cleanCSV,
		"gzipped CSV":     gzipped(cleanCSV),
		"plain header":    strings.NewReplacer("timestep_", "", "vehicle_", "").Replace(cleanCSV),
		"commas and CRLF": "\ufeff" + strings.NewReplacer(";", ",", "\n", "\r\n").Replace(cleanCSV),
		"tabs":            strings.ReplaceAll(cleanCSV, ";", "\t"),
		"decimal commas":  strings.ReplaceAll(cleanCSV, ".", ","),
		"from a sheet":    "sep=;\nMy run;;\n\n" + strings.ReplaceAll(cleanCSV, "vehicle_x", " Vehicle X ") + ";;;\n",
		"CSV in Latin-1":  strings.ReplaceAll(cleanCSV, "é", "\xe9"),
		"persons set apart": "timestep_time;person_id;person_x;vehicle_id;vehicle_x;vehicle_y;" +
			"vehicle_angle;vehicle_type;vehicle_speed;vehicle_lane;person_edge\n" +
			"0;;;é 1;-6.3;53.3;90.5;car;10;a_b_1;\n1;p;7;;;;;;;;a_b\n2;;;é 1;-6.2997;53.3;90.5;car;10;a_b_1;",
		"no edge column": strings.NewReplacer(";vehicle_edge", "", "_1;", "_1", ";a_b\n", "\n").Replace(cleanCSV),
		"Parquet":        cleanParquet(),
	} {
		f, got, err := read(t.Context(), text)
		if err != nil || !slices.Equal(got, []schema.Vehicle{first, second}) ||
			!f.Degrees || f.Step != time.Second || len(f.Lacks) > 0 {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestSmallMetresDoNotPassAsDegrees(t *testing.T) {
	for text, want := range map[string]bool{
		"time;id;x;y;speed\n0;a;5.10;1.60;10\n1;a;15.10;1.60;10":               false,
		"time;id;x;y;speed\n0;a;5.100001;1.600001;10\n1;a;15.100001;1.6001;10": false,
		"time;id;x;y;speed\n0;a;5.10;1.60;0":                                   false,
		"time;id;x;y;speed\n0;a;5.100000;1.600000;10\n1;a;5.100090;1.6;10":     true,
	} {
		f, _, err := read(t.Context(), text)
		if err != nil || f.Degrees != want || !slices.Equal(f.Lacks, []string{"angle", "lane", "type"}) {
			t.Errorf("%q: got %+v, %v", text, f, err)
		}
	}
}

func TestProblemsAreNamed(t *testing.T) {
	for _, c := range []struct {
		text, want string
		kept       int
	}{
		{cleanXML[:strings.LastIndex(cleanXML, "speed")], "line 5: the file is cut short", 1},
		{strings.TrimSuffix(cleanXML, "</fcd-export>\n"), "cut short", 1},
		{gzipped(cleanXML)[:60], "cut short", 0},
		{cleanParquet()[:200], "cut short", 0},
		{cleanCSV[:len(cleanCSV)-12], "line 4: it has 6 fields", 1},
		{strings.Replace(cleanCSV, "2.00", "0.50", 1), "line 4: the time goes back", 1},
		{strings.Replace(cleanCSV, "2.00", "9999999", 1), "line 4: the time jumps", 1},
		{strings.Replace(cleanCSV, "2.00", "00:02", 1), "neither seconds nor H:M:S", 1},
		{cleanCSV + "2;é 1;-6.3;53.3;0;car;1;a_0;", `vehicle "é 1" is there twice`, 1},
		{strings.Replace(cleanCSV, "-6.2997", "NaN", 1), `line 4: the x of vehicle "é 1" is "NaN"`, 1},
		{strings.Replace(cleanCSV, "vehicle_speed", "v", 1), "no column for speed", 0},
		{strings.ReplaceAll(cleanCSV, "a_b_1;", ";a_b"), "mesoscopic", 0},
		{strings.ReplaceAll(cleanXML, "lane=", "edge="), "mesoscopic", 0},
		{strings.Replace(cleanXML, "é 1", strings.Repeat("x", 1001), 1), "limit of 1000 bytes", 0},
		{gzipped("<fcd-export><!--" + strings.Repeat(" ", 2*textfile.MaxItemBytes)), "limit of 16 MiB", 0},
		{gzipped(strings.Repeat("x", 2*textfile.MaxItemBytes)), "not SUMO's FCD output", 0},
		{gzipped(cleanCSV + strings.Repeat("x", 2*textfile.MaxItemBytes)), "limit of 16 MiB", 1},
		{cleanCSV[:len(cleanCSV)-4], "line 4: it has 8 fields", 1},
		{strings.Replace(cleanCSV, "a_b_1", "a_b", 1), `the lane "a_b" is not`, 0},
		{"<routes/>", "holds <routes>", 0},
		{"<fcd-export/>", "holds no vehicle", 0},
		{"", "not SUMO's FCD output", 0},
	} {
		_, kept, err := read(t.Context(), c.text)
		if !strings.Contains(fmt.Sprint(err), c.want) || len(kept) != c.kept {
			t.Errorf("got %v after %d vehicles, want %q after %d", err, len(kept), c.want, c.kept)
		}
	}
}

func FuzzFile(f *testing.F) {
	for _, seed := range []string{cleanXML, cleanCSV, cleanParquet(), gzipped(cleanXML)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, vehicles, _ := read(t.Context(), text)
		for i := 1; i < len(vehicles); i++ {
			a, b := vehicles[i-1], vehicles[i]
			if b.Time.Before(a.Time) || b.Time.Equal(a.Time) && b.VehicleID <= a.VehicleID {
				t.Errorf("%+v comes after %+v", b, a)
			}
		}
	})
}
