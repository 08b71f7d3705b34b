package capture

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tracekit/tracekit/capture/internal/sensorfile"
	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/schema"
)

// AutomaticSensors returns, as a sensors file, the sensors that Run chooses for
// a scenario when it is given none. It reads Scenario, SUMOArgs and Origin, and writes nothing.
func AutomaticSensors(ctx context.Context, options Options) ([]byte, error) {
	if isRecipe(options.Scenario) {
		return nil, fmt.Errorf("%s is a recipe: name a .sumocfg file, or the dataset that the recipe makes",
			options.Scenario)
	}
	survey, err := scenarioOf(options).Survey(ctx, origin(options))
	if err != nil {
		return nil, err
	}
	return sensorfile.Choose(survey.Network, survey.Origin, true).Text, nil
}

// SensorsOf returns the sensors file that gives a captured dataset again. Its first lines say with which options.
func SensorsOf(m *schema.Manifest) ([]byte, error) {
	if !m.Provenance.IsCapture() {
		return nil, errors.New("it was not captured, so it has no simulated sensors: tracekit info lists its tables")
	}
	text, err := sensorfile.Print(m)
	if err != nil {
		return nil, err
	}
	flags := fmt.Sprintf("--seed %d --date %s", m.Seed, m.Date.Format(time.DateOnly))
	if begin := m.Begin.Sub(m.Date); begin > 0 {
		flags += " --begin " + simtime.Format(begin)
	}
	flags += " --end " + simtime.Format(m.End.Sub(m.Date))
	if origin := m.Grid.Origin; origin != nil {
		flags += fmt.Sprintf(" --origin %g,%g", origin.Lat, origin.Lon)
	}
	if args := m.Provenance.SUMOArgs; len(args) > 0 {
		quoted := make([]string, len(args))
		for i, arg := range args {
			quoted[i] = words.Shell(words.Printable(arg))
		}
		flags += " -- " + strings.Join(quoted, " ")
	}
	header := "# Pass this to tracekit capture --sensors. With the scenario in place of --from, add:\n"
	header += "#   " + flags + "\n"
	if hasInterpolated(m) {
		header += "# The scenario gives exact rows in place of the interpolated ones, and so another digest.\n"
	}
	if m.Cut {
		header += "# The dataset is a slice. A capture that begins where it does has other first reports.\n"
	}
	return append([]byte(header), text...), nil
}

func hasInterpolated(m *schema.Manifest) bool {
	isInterpolated := func(set schema.LoopSet) bool { return set.Interpolated }
	return slices.ContainsFunc(slices.Concat(m.Sensors.Loops, m.Sensors.Plates), isInterpolated)
}
