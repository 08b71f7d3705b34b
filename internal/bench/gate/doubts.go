package gate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/bench/result"
)

// doubts returns why the comparison of some cases with the baseline may be unfair, or leaves something out.
func (b *baseline) doubts(cases []*result.Case) (doubts []string) {
	// Several cases often differ from their baselines in the same way, which is told once.
	add := func(doubt string) {
		if !slices.Contains(doubts, doubt) {
			doubts = append(doubts, doubt)
		}
	}
	compared := map[*result.Case]bool{}
	for _, c := range cases {
		before := b.match(c, cases)
		if before == nil {
			continue
		}
		compared[before] = true
		for _, difference := range differences(before.Runs[0], c.Runs[0]) {
			add(difference)
		}
	}
	for i, label := range result.Labels(b.cases) {
		before := b.cases[i]
		flawed := len(before.Runs) - len(soundRuns(before.Runs))
		switch {
		case !compared[before]:
			add(fmt.Sprintf("nothing was compared with the baseline's case %q", label))
		case flawed > 0:
			add(fmt.Sprintf("left out %s of the baseline's case %q, whose figures cannot be trusted",
				words.Count(flawed, "run"), label))
		}
	}
	return doubts
}

// differences says how two runs were made differently. It passes over the versions of the broker and of tracekit,
// since a new version is what a gate is there to judge.
func differences(before, now *result.Result, ignoredSettings ...string) (texts []string) {
	add := func(what, was, is string) {
		if was != is {
			texts = append(texts, fmt.Sprintf("the baseline differs in %s: %s then, %s now",
				what, cmp.Or(was, "none"), cmp.Or(is, "none")))
		}
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(before.Settings)), maps.Keys(now.Settings))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if !slices.Contains(ignoredSettings, name) {
			add("--"+name, before.Settings[name], now.Settings[name])
		}
	}
	add("its dataset", before.Digest, now.Digest)
	add("its machine", hardwareOf(before), hardwareOf(now))
	add("what it measured", subjectOf(before), subjectOf(now))
	return texts
}

func hardwareOf(r *result.Result) string {
	var machines []string
	for _, m := range r.Machines {
		machines = append(machines,
			fmt.Sprintf("%s (%s, %s, %s)", m.CPU, words.Count(m.Cores, "core"), words.Bytes(m.MemoryBytes), m.System))
	}
	slices.Sort(machines)
	return strings.Join(slices.Compact(machines), " and ")
}

func subjectOf(r *result.Result) string {
	subject := r.Broker.Kind
	if r.Via != nil {
		subject += " behind a relay"
	}
	if r.Answers != nil {
		subject = words.Count(r.Rows(), "answer") + " of a job on " + subject
	}
	return subject
}
