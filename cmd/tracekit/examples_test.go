package main

import (
	"path/filepath"
	"testing"

	"github.com/tracekit/tracekit/internal/bench/plan"
	"github.com/tracekit/tracekit/internal/broker/auth"
	"github.com/tracekit/tracekit/internal/fixture"
)

func TestEveryExampleIsASoundPlan(t *testing.T) {
	paths, _ := filepath.Glob("../../examples/*.yaml")
	if len(paths) == 0 {
		t.Fatal("there are no examples")
	}
	dataset := fixture.Dataset(t, 5)
	for _, path := range paths {
		out := newConsole()
		b := &benching{resultOutput: &resultOutput{out: out}, in: newDatasetArg(out), access: new(auth.Access), planFile: path, dataset: dataset, given: plan.Values{}}
		p, err := b.plan()
		if err != nil {
			t.Fatal(err)
		}
		for _, trial := range p.Cases {
			if _, err := b.configure(t.Context(), trial, "localhost:9092"); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}
