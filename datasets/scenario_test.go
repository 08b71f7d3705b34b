package datasets_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/fixture"
	"github.com/tracekit/tracekit/schema"
)

func scenarioAt(paths ...string) *datasets.Scenario {
	s := new(datasets.Scenario)
	for _, path := range paths {
		s.Files = append(s.Files, datasets.File{Path: path, Data: []byte(path)})
	}
	return s
}

func TestAnIncludedScenarioStaysWithItsDataset(t *testing.T) {
	var pack, again bytes.Buffer
	options := datasets.PackOptions{
		About: schema.About{DOI: "https://doi.org/10.1234/a"}, Scenario: scenarioAt("recipe.yaml", "scenario/net/a.xml"),
	}
	check(t, fixture.Dataset(t, 10).Pack(t.Context(), &pack, options))
	packed, dir := must(openBytes(pack.Bytes())), filepath.Join(t.TempDir(), "out")
	check(t, packed.Unpack(t.Context(), dir, false))
	check(t, packed.Unpack(t.Context(), dir, true))
	unpacked := must(datasets.Open(dir))
	defer unpacked.Close()
	sound(t, unpacked)
	check(t, unpacked.Pack(t.Context(), &again, datasets.PackOptions{}))
	if !bytes.Equal(pack.Bytes(), again.Bytes()) || unpacked.Manifest().About.DOI != "10.1234/a" {
		t.Errorf("unpacking has changed it, or its DOI is %q", unpacked.Manifest().About.DOI)
	}

	slice := must(unpacked.Slice(t.Context(), filepath.Join(t.TempDir(), "slice"), datasets.SliceOptions{Only: []string{"loops"}}))
	sound(t, slice)
	if m := slice.Manifest(); len(m.Scenario) > 0 || m.About.DOI != "" {
		t.Errorf("a slice claims %v and the DOI %q", m.Scenario, m.About.DOI)
	}

	check(t, os.WriteFile(filepath.Join(dir, "scenario", "notes.txt"), nil, 0o666))
	wantError(t, packed.Unpack(t.Context(), dir, true), "holds scenario/notes.txt")
	check(t, os.WriteFile(filepath.Join(dir, "CITATION.cff"), []byte("title: mine"), 0o666))
	wantError(t, packed.Unpack(t.Context(), dir, true), "holds CITATION.cff")
	check(t, os.WriteFile(filepath.Join(dir, "recipe.yaml"), []byte("RECIPE.YAML"), 0o666))
	if problems := must(unpacked.Verify(t.Context(), nil)); len(problems) != 1 || problems[0].File != "recipe.yaml" {
		t.Errorf("with another recipe it has the problems %v", problems)
	}
}

func TestForceKeepsWhatAUserHasEdited(t *testing.T) {
	var pack bytes.Buffer
	options := datasets.PackOptions{Scenario: scenarioAt("recipe.yaml", "scenario/a.xml")}
	check(t, fixture.Dataset(t, 5).Pack(t.Context(), &pack, options))
	packed := must(openBytes(pack.Bytes()))
	for _, name := range []string{"recipe.yaml", "scenario/a.xml", "CITATION.cff", "croissant.json"} {
		dir := filepath.Join(t.TempDir(), "out")
		check(t, packed.Unpack(t.Context(), dir, false))
		path := filepath.Join(dir, name)
		check(t, os.WriteFile(path, append(must(os.ReadFile(path)), "\n# mine"...), 0o666))
		wantError(t, packed.Unpack(t.Context(), dir, true), name+", which has been edited")
		check(t, os.Remove(path))
		check(t, packed.Unpack(t.Context(), dir, true))
	}
}

func TestAScenarioCannotLeaveItsPlace(t *testing.T) {
	d := fixture.Dataset(t, 5)
	manifestPath := filepath.Join(d.Path(), "manifest.json")
	manifest := string(must(os.ReadFile(manifestPath)))
	for _, path := range []string{
		"../x", "/x", "scenario/../../x", `scenario/..\\..\\x`, "scenario/c:x", "README.md", ".bashrc",
		"loops/part-00000.parquet", "scenario/manifest.json", "scenario/",
	} {
		err := d.Pack(t.Context(), new(bytes.Buffer), datasets.PackOptions{Scenario: scenarioAt(path)})
		wantError(t, err, "cannot be the path")
		listed := strings.Replace(manifest, "{", `{"scenario": [{"path": "`+path+`"}],`, 1)
		check(t, os.WriteFile(manifestPath, []byte(listed), 0o666))
		_, err = datasets.Open(d.Path())
		wantError(t, err, "cannot be the path")
	}
}
