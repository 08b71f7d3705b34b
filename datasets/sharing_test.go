package datasets_test

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/fixture"
	"github.com/tracekit/tracekit/internal/sensing/truth"
	"github.com/tracekit/tracekit/schema"
)

func sound(t *testing.T, d *datasets.Dataset) {
	t.Helper()
	problems := must(d.Verify(t.Context(), nil))
	if d.Manifest().TruthDigest != "" {
		problems = append(problems, must(truth.CheckNoise(t.Context(), d, func(float64) {}))...)
	}
	if len(problems) > 0 {
		t.Errorf("found %v", problems)
	}
}

// TestFrozenFormat1 must pass for ever, with this very file.
func TestFrozenFormat1(t *testing.T) {
	const digest = "tk1:495ecd647e30435c3e013bf631ca1bacc04d0716d22ff86d5b821843d558312a"
	d := must(datasets.Open("testdata/format-1.zip"))
	defer d.Close()
	check(t, d.Require(t.Context(), digest))
	sound(t, d)
	if rows := readVehicles(t, d, time.Time{}, time.Time{}); len(rows) == 0 || d.Manifest().About.Title != "Format 1" {
		t.Errorf("%d vehicles under %+v", len(rows), d.Manifest().About)
	}
}

func openBytes(pack []byte) (*datasets.Dataset, error) {
	return datasets.OpenPack("pack", bytes.NewReader(pack), int64(len(pack)))
}

func TestPackIsTheSameEveryTime(t *testing.T) {
	pack := func(d *datasets.Dataset, options datasets.PackOptions) []byte {
		var buf bytes.Buffer
		check(t, d.Pack(t.Context(), &buf, options))
		return buf.Bytes()
	}
	options := datasets.PackOptions{About: schema.About{Title: "Road", License: "CC0-1.0"}}
	d := fixture.Dataset(t, 30)
	first := pack(d, options)
	if !bytes.Equal(first, pack(fixture.Dataset(t, 30), options)) ||
		!bytes.Equal(first, pack(must(openBytes(first)), datasets.PackOptions{})) {
		t.Error("the bytes differ")
	}
	_, err := openBytes(bytes.ReplaceAll(first, []byte("CC0-1.0"), []byte("CC0-2.0")))
	wantError(t, err, "manifest.json is damaged", "checksum")
	lean := must(openBytes(pack(d, datasets.PackOptions{NoTruth: true})))
	sound(t, lean)
	if lean.Manifest().Digest != d.Manifest().Digest || len(lean.Manifest().Tables) != 4 {
		t.Error("--no-truth should drop the truth and keep the digest")
	}
}

// rezip zips a folder as a desktop does, with one more entry.
func rezip(t *testing.T, dir, separator string, extra *zip.FileHeader, content []byte) []byte {
	var buf bytes.Buffer
	w := zip.NewWriter(&buf)
	add := func(name string, data []byte) {
		must(must(w.Create(strings.ReplaceAll(name, "/", separator))).Write(data))
	}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			add("my data/"+name, must(os.ReadFile(filepath.Join(dir, name))))
			add("__MACOSX/my data/"+filepath.Dir(name)+"_/._"+entry.Name(), []byte("fork"))
		}
		return err
	}))
	add("my data/probes/.DS_Store", nil)
	must(must(w.CreateHeader(extra)).Write(content))
	check(t, w.Close())
	return buf.Bytes()
}

func TestZipsOfOthers(t *testing.T) {
	dir := fixture.Dataset(t, 30).Path()
	for _, separator := range []string{"/", `\`} {
		sound(t, must(openBytes(rezip(t, dir, separator, &zip.FileHeader{Name: "my data/"}, nil))))
	}
	link := &zip.FileHeader{Name: "my data/link"}
	link.SetMode(fs.ModeSymlink | 0o777)
	for extra, want := range map[*zip.FileHeader]string{
		{Name: "../x"}: "leads out", {Name: "/etc/x"}: "leads out",
		{Name: `C:\x`}: "leads out", {Name: `a\..\..\x`}: "leads out", link: "link",
		{Name: "my data/manifest.json"}: "twice", {Name: "other/manifest.json"}: "more than one",
		{Name: "zeros", Method: zip.Deflate}: "expand",
	} {
		var content []byte
		if extra.Name == "zeros" {
			content = make([]byte, 24<<20)
		}
		_, err := openBytes(rezip(t, dir, "/", extra, content))
		wantError(t, err, want)
	}
}

func TestLinkOutOfAFolderIsNotFollowed(t *testing.T) {
	dir, elsewhere := fixture.Dataset(t, 5).Path(), filepath.Join(t.TempDir(), "probes")
	check(t, os.Rename(filepath.Join(dir, "probes"), elsewhere))
	check(t, os.Symlink(elsewhere, filepath.Join(dir, "probes")))
	problems := must(must(datasets.Open(dir)).Verify(t.Context(), nil))
	if len(problems) != 1 || !strings.Contains(problems[0].What, "escapes") {
		t.Errorf("found %v", problems)
	}
}

// forge changes a manifest, and makes its parts' hashes agree with whatever the files now hold.
func forge(t *testing.T, d *datasets.Dataset, change func(*schema.Manifest)) *datasets.Dataset {
	m := d.Manifest()
	change(m)
	for _, contents := range m.Tables {
		for i, part := range contents.Parts {
			data := must(os.ReadFile(filepath.Join(d.Path(), part.Path)))
			contents.Parts[i].Bytes, contents.Parts[i].SHA256 = int64(len(data)), fmt.Sprintf("%x", sha256.Sum256(data))
		}
	}
	check(t, os.WriteFile(filepath.Join(d.Path(), "manifest.json"), must(json.Marshal(m)), 0o666))
	return must(datasets.Open(d.Path()))
}

func TestForgeriesAreFound(t *testing.T) {
	const loops, tolls = "loops/part-00000.parquet", "tolls/part-00000.parquet"
	other := fixture.Manifest()
	other.Noise.Loops.Miss = 1
	d, donor := fixture.Dataset(t, 60), must(fixture.Write(t.TempDir(), other, 60)).Path()
	check(t, os.Rename(filepath.Join(donor, loops), filepath.Join(d.Path(), loops)))
	check(t, os.Rename(filepath.Join(donor, "probes/part-00000.parquet"), filepath.Join(d.Path(), tolls)))
	check(t, os.WriteFile(filepath.Join(d.Path(), "cameras/more.parquet"), nil, 0o666))
	d = forge(t, d, func(*schema.Manifest) {})
	wantError(t, d.Require(t.Context(), d.Manifest().Digest), loops, "do not hash")
	got := fmt.Sprint(must(d.Verify(t.Context(), nil)))
	if !strings.Contains(got, loops) || !strings.Contains(got, tolls+" is damaged (it has 7 columns") ||
		!strings.Contains(got, "more.parquet") {
		t.Errorf("found %s", got)
	}

	d = forge(t, fixture.Dataset(t, 60), func(m *schema.Manifest) { m.Noise.Probes.PositionM = 3 })
	problems := must(truth.CheckNoise(t.Context(), d, func(float64) {}))
	if len(problems) != 1 || problems[0].File != "probes/part-00000.parquet" {
		t.Errorf("found %v", problems)
	}
}

func TestSlicesAreValidAndHoldTheParentsRows(t *testing.T) {
	parent := fixture.Dataset(t, 400)
	fixes := func(d *datasets.Dataset) (all []schema.Fix) {
		for batch, err := range d.Batches(t.Context(), schema.Probes, time.Time{}, time.Time{}) {
			check(t, err)
			all = slices.AppendSeq(all, batch.Fixes())
		}
		return all
	}
	north, probe := &schema.Bounds{West: -7, East: -6, South: 53.301, North: 54}, fixes(parent)[2000].ProbeID
	for name, c := range map[string]struct {
		options datasets.SliceOptions
		cameras int
		keeps   func(schema.Fix) bool
	}{
		"time": {
			datasets.SliceOptions{Begin: 290 * time.Second, End: 310 * time.Second},
			3,
			func(f schema.Fix) bool { return (f.Time.Unix()%3600+9)/20 == 15 },
		},
		"sensors": {
			datasets.SliceOptions{Only: []string{"top", probe}},
			1,
			func(f schema.Fix) bool { return f.ProbeID == probe },
		},
		"loops": {
			datasets.SliceOptions{Only: []string{"loops"}, NoTruth: true},
			0,
			func(schema.Fix) bool { return false },
		},
		"area": {datasets.SliceOptions{Box: north}, 1, func(f schema.Fix) bool { return f.Lat >= north.South }},
	} {
		d := must(datasets.Open(must(parent.Slice(t.Context(), t.TempDir(), c.options)).Path()))
		sound(t, d)
		m, want := d.Manifest(), slices.DeleteFunc(fixes(parent), func(f schema.Fix) bool { return !c.keeps(f) })
		if !slices.Equal(fixes(d), want) || len(m.Sensors.Cameras) != c.cameras ||
			m.Provenance.Parent != parent.Manifest().Digest || m.Digest == m.Provenance.Parent {
			t.Errorf("%s: %d fixes, want %d; %d cameras", name, len(fixes(d)), len(want), len(m.Sensors.Cameras))
		}
	}
	check(t, os.Remove(filepath.Join(parent.Path(), "probes/part-00001.parquet")))
	dir := filepath.Join(t.TempDir(), "slice")
	_, err := parent.Slice(t.Context(), dir, datasets.SliceOptions{})
	wantError(t, err, "part-00001")
	if len(must(filepath.Glob(dir))) > 0 {
		t.Error("half a slice was left")
	}
}
