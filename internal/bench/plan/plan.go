// Package plan says what a benchmark is to run: the settings of one run, and plans that compare several sets of them.
// docs/bench.md describes a plan's file.
package plan

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tracekit/tracekit/internal/setting"
)

// MaxRuns bounds a plan's cases times its repeats.
const MaxRuns = 10_000

// Values are settings as plans and results store them: by the names of their flags, with the text as it was typed.
// The values of a flag that was given several times are on lines of their own.
type Values map[string]string

// Record returns setters that also keep their text in v, if it is that of a stored setting.
func (v Values) Record(setters setting.Setters) setting.Setters {
	recording := maps.Clone(setters)
	for name := range NewSettings().Setters() {
		if set := setters[name]; set != nil {
			recording[name] = func(text string) (err error) {
				if name == "shape" {
					text, err = setting.StoredShape(text)
				}
				if err != nil {
					return err
				}
				v.add(name, text)
				return set(text)
			}
		}
	}
	return recording
}

// add keeps the last text of a setting, but all those of "only" and "header", which add up.
func (v Values) add(name, text string) {
	if (name == "only" || name == "header") && v[name] != "" {
		text = v[name] + "\n" + text
	}
	v[name] = text
}

// Plan is sets of settings to compare.
type Plan struct {
	Title   string `json:"-"`
	Repeats int    `json:"repeats"`
	Cases   []Case `json:"cases"`
	// Varied names the settings that differ between the cases.
	Varied []string `json:"varied,omitempty"`
}

// Case is one set of settings.
type Case struct {
	Name     string `json:"name"`
	Settings Values `json:"settings"`
}

// Single returns the plan of one run.
func Single(name string, settings Values) *Plan {
	return &Plan{Repeats: 1, Cases: []Case{{name, settings}}}
}

// Override puts some settings into every case. It refuses one that would make the cases the same.
func (p *Plan) Override(settings Values) error {
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if slices.Contains(p.Varied, name) {
			return fmt.Errorf("the cases differ in %s, which --%s would undo: leave it out", name, name)
		}
	}
	for _, c := range p.Cases {
		maps.Copy(c.Settings, settings)
	}
	return nil
}

// Interleave orders the repeats so that a machine's drift favours no item: forwards, then backwards, and so on.
func Interleave[T any](items []T, repeats int) []T {
	var order []T
	items = slices.Clone(items)
	for range repeats {
		order = append(order, items...)
		slices.Reverse(items)
	}
	return order
}
