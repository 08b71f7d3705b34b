package capture

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tracekit/tracekit/capture/internal/sensorfile"
	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/schema"
)

// AutomaticSensors returns, as a sensors file, the sensors that Run chooses for
// a scenario when it is given none. It reads Scenario, SUMOArgs and Origin, and writes nothing.
func AutomaticSensors(ctx context.Context, options Options) ([]byte, error) {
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
	for i, arg := range m.Provenance.SUMOArgs {
		if i == 0 {
			flags += " --"
		}
		flags += " " + words.Shell(words.Printable(arg))
	}
	return fmt.Appendf(nil, "# Pass this to tracekit capture --sensors. With the scenario in place of --from, add:\n"+
		"#   %s\n%s", flags, text), nil
}
