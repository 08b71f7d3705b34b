package capture

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tracekit/tracekit/capture/internal/sensorfile"
	"github.com/tracekit/tracekit/capture/internal/standard"
	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/sentinel"
	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/schema"
)

func isRecipe(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return strings.HasPrefix(path, standard.Prefix) || slices.Contains([]string{".yaml", ".yml", ".json"}, extension)
}

// readRecipe returns the recipe that the options name, and the options with its values where they set none.
func readRecipe(o Options) (*sensorfile.Recipe, Options, error) {
	recipe, err := sensorfile.ReadRecipe(o.Scenario)
	if err != nil {
		return nil, o, err
	}
	o.Origin = cmp.Or(o.Origin, recipe.Origin)
	o.Scenario = recipe.Scenario
	o.Begin, o.End = cmp.Or(o.Begin, recipe.Begin), cmp.Or(o.End, recipe.End)
	o.Date, o.Seed, o.About = cmp.Or(o.Date, recipe.Date), cmp.Or(o.Seed, recipe.Seed), cmp.Or(o.About, recipe.About)
	o.SUMOArgs = slices.Concat(recipe.SUMOArgs, o.SUMOArgs)
	if o.End != 0 && o.End <= o.Begin {
		return nil, o, fmt.Errorf("with the recipe, the capture would begin at %s and end at %s: "+
			"--begin and --end are simulation times, not lengths", simtime.Format(o.Begin), simtime.Format(o.End))
	}
	return recipe, o, o.Check()
}

// changesRows reports whether any option is set that could give other rows than a recipe alone.
func (o Options) changesRows() bool {
	hasNoise := o.NoNoise || o.NoiseFile != "" || o.Seed != nil
	hasSpan := o.Begin != 0 || o.End != 0 || !o.Date.IsZero()
	return hasNoise || hasSpan || o.Sensors != "" || len(o.SUMOArgs) > 0 || o.Origin != schema.Position{}
}

// runStandard captures the standard dataset of that name.
func runStandard(ctx context.Context, name string, o Options) (*datasets.Dataset, error) {
	if !slices.Contains(standard.Names(), name) {
		return nil, fmt.Errorf("there is no standard dataset %q: use one of %s%s",
			name, standard.Prefix, strings.Join(standard.Names(), ", "+standard.Prefix))
	}
	dir, err := standard.Unpack()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	o.Scenario = filepath.Join(dir, name+".yaml")
	return runRecipe(ctx, standard.Prefix+name, o)
}

// runRecipe captures the recipe that the options name, which messages call name.
func runRecipe(ctx context.Context, name string, given Options) (*datasets.Dataset, error) {
	recipe, o, err := readRecipe(given)
	if err != nil {
		return nil, err
	}
	if len(recipe.Vary) > 0 {
		return nil, fmt.Errorf("%s has a vary: %w", name, ErrSweep)
	}
	sensors, err := recipe.Sensors(o.Sensors)
	if err == nil && sensors != nil {
		o.layout, err = sensors.File()
	}
	if err != nil {
		return nil, err
	}
	if recipe.Digest != "" && given.changesRows() {
		o.Note("the recipe's digest is not checked, since other options change what it says")
		recipe.Digest = ""
	}
	o.Started = func(m *schema.Manifest) error {
		if version := m.Provenance.SUMOVersion; recipe.Digest != "" && isOtherVersion(recipe, version) {
			o.Warn(fmt.Sprintf("%s is for SUMO %s and this is SUMO %s, so expect another digest",
				name, recipe.SUMOVersion, version))
		}
		if given.Started == nil {
			return nil
		}
		return given.Started(m)
	}
	dataset, err := run(ctx, o)
	if err != nil || recipe.Digest == "" {
		return dataset, err
	}
	return dataset, checkDigest(name, recipe, dataset.Manifest())
}

func isOtherVersion(recipe *sensorfile.Recipe, version string) bool {
	return recipe.SUMOVersion != "" && !strings.HasPrefix(version+".", recipe.SUMOVersion+".")
}

func checkDigest(name string, recipe *sensorfile.Recipe, m *schema.Manifest) error {
	_, digits, _ := strings.Cut(m.Digest, ":")
	if recipe.Digest == m.Digest || recipe.Digest == digits {
		return nil
	}
	version := m.Provenance.SUMOVersion
	var cause string
	switch {
	case m.Provenance.SUMOSeed == "random":
		cause = "the scenario has SUMO choose a random seed: turn that off"
	case recipe.SUMOVersion == "":
		cause = fmt.Sprintf("this is SUMO %s, and each version simulates other traffic: "+
			"if the digest is from this one, the scenario or the sensors have changed", version)
	case isOtherVersion(recipe, version):
		cause = fmt.Sprintf("the recipe is for SUMO %s and this is SUMO %s, which simulates other traffic: "+
			"install that version (pip install 'eclipse-sumo==%[1]s.*')", recipe.SUMOVersion, version)
	default:
		cause = "SUMO has the recipe's version, so the scenario or the sensors have changed, " +
			"or this build of SUMO rounds differently: get the files again, or the dataset itself"
	}
	return sentinel.Errorf(datasets.ErrWrongDigest, "%s states the digest %s, and the capture has %s; %s",
		name, recipe.Digest, m.Digest, cause)
}
