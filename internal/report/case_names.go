package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tracekit/tracekit/internal/bench/result"
)

// caseName is what the page calls a case. Name has as much as it takes to tell it from the others, and Also has
// what else sets it apart, since that may be the real cause of other figures.
type caseName struct{ Name, Also string }

// trait has one text for each case: a setting, the broker, the dataset or the like.
type trait []string

func traitOf(cases []*result.Case, text func(*result.Case) string) (t trait) {
	for _, c := range cases {
		t = append(t, text(c))
	}
	return t
}

// variety counts the different texts.
func (t trait) variety() int { return len(slices.Compact(slices.Sorted(slices.Values(t)))) }

// isUsual reports whether most cases have a text.
func (t trait) isUsual(text string) bool {
	count := 0
	for _, other := range t {
		if other == text {
			count++
		}
	}
	return 2*count > len(t)
}

// unusual leaves out the text that most cases have.
func (t trait) unusual() trait {
	kept := slices.Clone(t)
	for i, text := range t {
		if t.isUsual(text) {
			kept[i] = ""
		}
	}
	return kept
}

// join adds to each text that of another trait, unless it says so already.
func (t trait) join(other trait) trait {
	joined := slices.Clone(t)
	for i, text := range other {
		if text != "" && !says(t[i], text) {
			joined[i] = strings.TrimPrefix(t[i]+", "+text, ", ")
		}
	}
	return joined
}

func says(name, text string) bool {
	return strings.Contains(" "+strings.ReplaceAll(name, ",", "")+" ", " "+strings.ReplaceAll(text, ",", "")+" ")
}

// nameInPlan is empty for a run that no plan named.
func nameInPlan(c *result.Case) string {
	file := c.Runs[0].File
	if file == "" {
		return c.Name
	}
	return strings.TrimPrefix(strings.TrimPrefix(c.Name, file), ": ")
}

// nameCases keeps the names that a plan gave, and adds what differs until no two are the same.
func nameCases(cases []*result.Case) []caseName {
	files := traitOf(cases, func(c *result.Case) string { return c.Runs[0].File })
	addresses := traitOf(cases, func(c *result.Case) string { return c.Broker })
	differences := differencesOf(cases)
	names := traitOf(cases, nameInPlan)
	inFull := names // A case that is usual in all ways has no other name.
	for _, t := range append(slices.Clone(differences), files, addresses) {
		if longer := names.join(t.unusual()); longer.variety() > names.variety() {
			names = longer
			inFull = inFull.join(t)
		}
	}
	var all []caseName
	for i, c := range cases {
		name := cmp.Or(names[i], inFull[i], files[i], c.Broker)
		var also []string
		for _, t := range differences {
			if t[i] != "" && !says(name, t[i]) && !t.isUsual(t[i]) {
				also = append(also, t[i])
			}
		}
		if files[i] != "" && !says(name, files[i]) {
			also = append(also, "file "+files[i])
		}
		all = append(all, caseName{name, strings.Join(also, ", ")})
	}
	return all
}

// differencesOf returns the traits in which the cases differ, with those first that make the best names.
func differencesOf(cases []*result.Case) []trait {
	const digestShown = 12
	ofRun := func(text func(*result.Result) string) trait {
		return traitOf(cases, func(c *result.Case) string { return text(c.Runs[0]) })
	}
	labelled := func(label, text string) string {
		if text == "" {
			return ""
		}
		return label + " " + text
	}
	ofMachine := func(text func(result.Machine) string) trait {
		return ofRun(func(r *result.Result) string {
			if len(r.Machines) == 0 {
				return ""
			}
			return text(r.Machines[0])
		})
	}
	traits := []trait{ofRun(func(r *result.Result) string { return r.Broker.Kind })}
	traits = append(traits, settingTraits(cases)...)
	traits = append(traits,
		ofRun(func(r *result.Result) string { return labelled("dataset", r.Digest[:min(len(r.Digest), digestShown)]) }),
		ofRun(func(r *result.Result) string {
			if r.Via == nil {
				return ""
			}
			return "relayed"
		}),
		ofMachine(hardware),
		ofMachine(func(m result.Machine) string { return labelled("tracekit", m.Versions["tracekit"]) }),
	)
	if traits[0].variety() == 1 {
		traits = append(traits, ofRun(func(r *result.Result) string { return labelled("version", r.Broker.Version) }))
	}
	return slices.DeleteFunc(traits, func(t trait) bool { return t.variety() == 1 })
}

// settingTraits puts the settings with the most values first.
func settingTraits(cases []*result.Case) (traits []trait) {
	// A setting that no case on some kind of broker has is one that does not apply there.
	applies := map[string]map[string]bool{}
	for _, c := range cases {
		for name := range c.Runs[0].Settings {
			if applies[name] == nil {
				applies[name] = map[string]bool{}
			}
			applies[name][c.Runs[0].Broker.Kind] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(applies)) {
		t := traitOf(cases, func(c *result.Case) string {
			r := c.Runs[0]
			if value, isSet := r.Settings[name]; isSet {
				return name + "=" + value
			}
			if applies[name][r.Broker.Kind] {
				return name + " unset"
			}
			return ""
		})
		if slices.DeleteFunc(slices.Clone(t), func(text string) bool { return text == "" }).variety() > 1 {
			traits = append(traits, t)
		}
	}
	slices.SortStableFunc(traits, func(a, b trait) int { return b.variety() - a.variety() })
	return traits
}
