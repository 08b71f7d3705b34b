package sumo

import (
	"bytes"
	"context"
	"encoding/xml"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/base/textfile"
	"github.com/tracekit/tracekit/schema"
)

// Survey is what can be known of a scenario without running it.
type Survey struct {
	Network *Network
	// Origin is where the network was laid, if it has no projection.
	Origin     *geo.Point
	scenario   Scenario
	additional []string
}

// LoadNetwork starts a SUMO with only a network in it, which can then convert positions.
func LoadNetwork(ctx context.Context, path string, origin geo.Point) (*Simulation, error) {
	return Launch(ctx, Scenario{Args: []string{"--net-file", path}}, origin)
}

// Survey reads the network and the induction loops. SUMO is not given the
// scenario itself, since loading one already overwrites its outputs.
func (s Scenario) Survey(ctx context.Context, origin geo.Point) (*Survey, error) {
	options, err := s.resolve(ctx)
	if err != nil {
		return nil, err
	}
	if options["net-file"] == "" {
		return nil, fmt.Errorf("%s names no net-file: name a scenario's .sumocfg file", s.Config)
	}
	networks, err := s.inputs(options["net-file"])
	if err != nil {
		return nil, err
	}
	additional, err := s.inputs(options["additional-files"])
	if err != nil {
		return nil, err
	}
	sim, err := LoadNetwork(ctx, strings.Join(networks, ","), origin)
	if err != nil {
		return nil, err
	}
	defer sim.Close(ctx)
	survey := &Survey{Origin: sim.Origin, scenario: s, additional: additional}
	survey.Network, err = sim.Network()
	if err != nil {
		return nil, err
	}
	// A network alone has no detectors but those of its signals.
	survey.Network.Detectors = nil
	survey.Network.builtIn = nil
	for _, path := range survey.additional {
		if err := survey.readLoops(path, nil); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(survey.Network.Detectors, func(a, b schema.Detector) int { return strings.Compare(a.ID, b.ID) })
	return survey, nil
}

// inputs returns the files of an option. It fails where one is missing because a variable is not set.
func (s Scenario) inputs(list string) ([]string, error) {
	files := expandFiles(list, s.Config)
	name := unsetVariable(list)
	missing := func(path string) bool { return !isFile(path) }
	if name != "" && (len(files) == 0 || slices.ContainsFunc(files, missing)) {
		return nil, fmt.Errorf("%s names %s, but %s is not set: set it in the environment", s.Config, list, name)
	}
	return files, nil
}

// resolve has SUMO merge the configuration and the arguments, with all its synonyms and relative paths.
func (s Scenario) resolve(ctx context.Context) (map[string]string, error) {
	s.GUI = false
	program, args, err := s.command()
	if err != nil {
		return nil, err
	}
	var stderr errorLog
	cmd := exec.CommandContext(ctx, program, append(args, "--save-configuration", "stdout")...)
	cmd.Stderr = &stderr
	saved, err := cmd.Output()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, s.loadError(stderr.reason(err.Error()))
	}
	options := map[string]string{}
	// SUMO's header comment and verbose chatter need not be well-formed.
	for line := range bytes.Lines(saved) {
		token, err := xml.NewDecoder(bytes.NewReader(bytes.TrimSpace(line))).RawToken()
		if element, ok := token.(xml.StartElement); ok && err == nil {
			options[element.Name.Local] = textfile.Attribute(element, "value")
		}
	}
	return options, nil
}

// readLoops adds the induction loops of an additional file, and of those it includes.
func (s *Survey) readLoops(path string, includedBy []string) error {
	const maxDepth = 16
	if len(includedBy) > maxDepth || slices.Contains(includedBy, path) {
		return fmt.Errorf("%s includes itself: correct the scenario", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("cannot read an additional file (%w): correct the scenario", err)
	}
	defer file.Close()
	return eachElement(path, file, func(element xml.StartElement) error {
		switch element.Name.Local {
		case "inductionLoop", "e1Detector":
			// SUMO will report a position that is no number.
			pos, _ := strconv.ParseFloat(strings.TrimSpace(textfile.Attribute(element, "pos")), 64)
			return s.Network.AddDetector(textfile.Attribute(element, "id"), textfile.Attribute(element, "lane"), pos)
		case "include":
			included := textfile.Attribute(element, "href")
			if !filepath.IsAbs(included) {
				included = filepath.Join(filepath.Dir(path), included)
			}
			return s.readLoops(included, append(includedBy, path))
		}
		return nil
	})
}

// Loop is an induction loop to add to a scenario.
type Loop struct {
	ID, Lane string
	Pos      float64
}

// WithLoops writes some loops to a file, and returns the scenario with that
// file after its own. SUMO's option would replace them, so all are named again.
func (s *Survey) WithLoops(loops []Loop, path string) (Scenario, error) {
	type inductionLoop struct {
		ID     string  `xml:"id,attr"`
		Lane   string  `xml:"lane,attr"`
		Pos    float64 `xml:"pos,attr"`
		Period int     `xml:"period,attr"` // SUMO keeps each visit until the period ends
		File   string  `xml:"file,attr"`
	}
	var additional struct {
		XMLName xml.Name        `xml:"additional"`
		Loops   []inductionLoop `xml:"inductionLoop"`
	}
	for _, loop := range loops {
		additional.Loops = append(additional.Loops, inductionLoop{loop.ID, loop.Lane, loop.Pos, 600, "NUL"})
	}
	data, err := xml.Marshal(additional)
	if err != nil {
		return Scenario{}, err
	}
	scenario := s.scenario
	isAdditional := func(name string) bool { return inputOption(name) == "additional-files" }
	scenario.Args = append(withoutOption(scenario.Args, isAdditional),
		"--additional-files", strings.Join(append(slices.Clone(s.additional), path), ","))
	return scenario, os.WriteFile(path, data, 0o666)
}
