package plan

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

const somePlan = `title: Two by two
repeats: 3
settings: &base {rate: 1x, pad: 5}
cases:
  - {name: plain}
  - {<<: *base, name: fast, rate: max}
matrix:
  acks: [all, 1]
`

func TestCasesAreCrossedWithTheMatrix(t *testing.T) {
	got, err := parse([]byte(somePlan))
	if err != nil {
		t.Fatal(err)
	}
	want := []Case{
		{"plain acks=all", Values{"acks": "all", "pad": "5", "rate": "1x"}},
		{"plain acks=1", Values{"acks": "1", "pad": "5", "rate": "1x"}},
		{"fast acks=all", Values{"acks": "all", "pad": "5", "rate": "max"}},
		{"fast acks=1", Values{"acks": "1", "pad": "5", "rate": "max"}},
	}
	if got.Title != "Two by two" || got.Repeats != 3 || !reflect.DeepEqual(got.Cases, want) {
		t.Errorf("got %+v", got)
	}
}

func TestRepeatsGoBackAndForth(t *testing.T) {
	if got := strings.Join(Interleave([]string{"a", "b", "c"}, 3), ""); got != "abccbaabc" {
		t.Error(got)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	many := "[1"
	for i := range 101 {
		many += fmt.Sprint(", ", i+2)
	}
	many += "]"
	for _, c := range []struct{ text, want string }{
		{"", "empty"},
		{"- a", "line 1: a plan takes"},
		{"matrx: {}", "did you mean matrix"},
		{"rate: 1x", "under settings"},
		{"repeats: 0", "repeats is"},
		{"settings:\n  bad: 1", "line 2: there is no setting"},
		{"settings: {rate: [1x, 2x]}", "under matrix"},
		{"settings: {rate: 1x, rate: 2x}", "already defined"},
		{"settings: {rate: 1,000/s}", "line 1: "},
		{"matrix: {pad: [1, 1]}", "twice"},
		{"to: a:1", "command line"},
		{"kind: " + ResultKind, "--rerun"},
		{"cases: {name: a}", "dash"},
		{"cases: [{name: a}, {name: a}]", "its own"},
		{"matrix: {rate: []}", "from 1 to"},
		{"cases: [{rate: 1x}]\nmatrix: {rate: [2x]}", "keep one"},
		{"matrix: {split: " + many + ", pad: " + many + "}", "10,000"},
	} {
		if _, err := parse([]byte(c.text)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.60q gave %v, want %q", c.text, err, c.want)
		}
	}
}

func FuzzPlan(f *testing.F) {
	f.Add(somePlan)
	f.Fuzz(func(t *testing.T, text string) {
		plan, err := parse([]byte(text))
		if err == nil && (len(plan.Cases) == 0 || len(plan.Cases) > MaxRuns || plan.Repeats < 1) {
			t.Errorf("%+v", plan)
		}
	})
}
