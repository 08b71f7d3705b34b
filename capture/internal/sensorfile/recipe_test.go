package sensorfile

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

const recipe = `scenario: city.sumocfg
sensors:
  probes: {sources: 3}
  noise: {cameras: {miss: 1%}}
end: 09:30
sumo_args: --scale 1.5
vary:
  share: [5%, 0.1]
  noise: {probes: {drift: [0, 1m]}}
  seed: 7
`

func variantsOf(text string) (*Recipe, []Variant, error) {
	r, err := parseRecipe(filepath.Join("study", "r.yaml"), []byte(text))
	if err != nil || r.sensors == nil {
		return r, nil, err
	}
	variants, err := r.sensors.Variants(r.Vary)
	return r, variants, err
}

func TestEachCombinationChangesOnlyItsOwnKeys(t *testing.T) {
	r, variants, err := variantsOf(recipe)
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprintln(filepath.ToSlash(r.Scenario), r.End, r.SUMOArgs)
	for _, v := range variants {
		f := v.File
		got += fmt.Sprintln(v.Describe(r.Vary), "=", f.probes.Share, f.Noise.Probes.DriftMS, *v.Seed, f.probes.Sources, f.Noise.Cameras.Miss)
	}
	const want = `study/city.sumocfg 9h30m0s [--scale 1.5]
probes.share 5%, noise.probes.drift 0, seed 7 = 0.05 0 7 3 0.01
probes.share 5%, noise.probes.drift 1m, seed 7 = 0.05 60000 7 3 0.01
probes.share 0.1, noise.probes.drift 0, seed 7 = 0.1 0 7 3 0.01
probes.share 0.1, noise.probes.drift 1m, seed 7 = 0.1 60000 7 3 0.01
`
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestMistakesInARecipeAreNamed(t *testing.T) {
	digest := "digest: tk1:" + strings.Repeat("a", 64) + "\n"
	for _, c := range []struct{ old, replacement, want string }{
		{recipe, "loops: []", "it is no recipe: for a sensors file, write capture SCENARIO.sumocfg --sensors"},
		{"scenario: city.sumocfg\n", "", "it names no scenario"},
		{"scenario:", "senario:", `line 1: unknown key "senario" in a recipe: did you mean "scenario"?`},
		{"sources: 3", "sorces: 3", `line 3: unknown key "sorces" in probes`},
		{"end: 09:30", "end: 09:30\nbegin: 10h", "line 5: end must come after begin"},
		{"end: 09:30", "date: 5.4.2022", `line 5: date is "5.4.2022"`},
		{"end: 09:30", "digest: tk1:abc", "line 5: that is no digest"},
		{"vary:", digest + "vary:", "line 7: with vary there are many datasets"},
		{"seed: 7", "seed: [1, -2]", `line 10: seed is "-2"`},
		{"seed: 7", "seed: []", "line 10: vary must give each key a list of values"},
		{"seed: 7", "probes.share: [1]", "line 10: probes.share is varied twice"},
		{"seed: 7", "sumo_args: [a, b]", "line 10: sumo_args cannot be varied on one simulation"},
		{"seed: 7", "period: [[1s]]", "line 10: a value of period must be plain text"},
		{"seed: 7", "seed: [" + strings.Repeat("1,", 251) + "]", "more than 1,000 combinations"},
		{"0.1]", "10]", "r.yaml: share is 10"},
		{"end: 09:30", "probes: {share: 1}", "probes is a key of a sensors file: indent it"},
		{"end: 09:30", "origin: 48.1", "line 5: origin is no place on Earth"},
		{"{cameras: {miss: 1%}}", "none", "vary cannot set noise.probes.drift"},
	} {
		_, _, err := variantsOf(strings.Replace(recipe, c.old, c.replacement, 1))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %.40q: got %v, want %q", c.replacement, err, c.want)
		}
	}
}

func FuzzRecipe(f *testing.F) {
	f.Add(recipe)
	f.Add("scenario: &s a\nsensors: &m {probes: *m}\nvary: &v {probes: *v, period: [*s]}\nsumo_args: ['']")
	f.Fuzz(func(t *testing.T, text string) {
		if r, variants, err := variantsOf(text); err == nil && (r.Scenario == "" || len(variants) > maxVariants) {
			t.Errorf("accepted %+v with %d variants", r, len(variants))
		}
	})
}
