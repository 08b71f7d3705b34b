package sensorfile

import (
	"strings"
	"time"

	"github.com/tracekit/tracekit/capture/internal/sumo"
	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/schema"
)

// PrintRecipe returns the recipe that makes a capture again from a scenario.
func PrintRecipe(m *schema.Manifest, scenario sumo.Scenario) ([]byte, error) {
	sensors, err := Print(m)
	if err != nil {
		return nil, err
	}
	p := &printer{manifest: m}
	p.line("# To make this dataset again: tracekit capture recipe.yaml -o DIR")
	p.line("# That runs SUMO, and a scenario or sumo_args can make SUMO write any file. Read both first.")
	p.line("scenario: %s", quote(scenario.Config))
	if len(scenario.Args) > 0 {
		p.line("sumo_args: [%s]", quote(scenario.Args...))
	}
	p.line("date: %s", m.Date.Format(time.DateOnly))
	if begin := m.Begin.Sub(m.Date); begin > 0 {
		p.line("begin: %s", quote(simtime.Format(begin)))
	}
	p.line("end: %s", quote(simtime.Format(m.End.Sub(m.Date))))
	if origin := m.Grid.Origin; origin != nil {
		p.line("origin: [%s, %s]", number(origin.Lat), number(origin.Lon))
	}
	p.line("seed: %d", m.Seed)
	p.line("sumo_version: %s", quote(m.Provenance.SUMOVersion))
	p.line("digest: %s", m.Digest)
	p.line("sensors:")
	for line := range strings.Lines(string(sensors)) {
		p.WriteString("  " + line)
	}
	return p.Bytes(), nil
}
