//go:build unix

package compat

import (
	"flag"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

var (
	binaryFlag = flag.String("binary", "", "check the program at this absolute `path`, in place of a new build")
	freezeFlag = flag.String("freeze", "", "first record what -binary does, as the release of this `name`")
)

// A promise is one kind of behaviour that a release fixes. A release's folder has a file for each,
// in which every case is followed by the facts that the release showed. It holds while the program
// shows all those facts, so additions are allowed.
type promise struct {
	name string
	// cases gives the command lines to freeze.
	cases func(t *testing.T, r release) []string
	// observe runs a case and returns its facts, each a line of text.
	observe func(s *sandbox, line string) []string
}

var promises = []promise{
	{"flags", commands, observeFlags},
	{"messages", replays, observeMessages},
	{"digests", listedIn("digests.txt"), observeDigests},
	{"keys", listedIn("keys.txt"), observeKeys},
	{"results", listedIn("results.txt"), observeColumns},
	{"checkpoints", listedIn("checkpoints.txt"), observeResume},
	{"twin", listedIn("twin.txt"), observeTwin},
}

// release is a program to run, and the folder of frozen files to run it on.
type release struct{ program, dir string }

func (r release) factsFile(p promise) string { return filepath.Join(r.dir, p.name+".txtar") }

func TestReleasesStillHold(t *testing.T) {
	program := *binaryFlag
	if program == "" {
		program = build(t)
	}
	if *freezeFlag != "" {
		freeze(t, *freezeFlag)
	}
	dirs, err := filepath.Glob(filepath.Join("testdata", "releases", "*"))
	check(t, err)
	if len(dirs) == 0 {
		t.Fatal("no release is frozen")
	}
	for _, dir := range dirs {
		for _, p := range promises {
			t.Run(filepath.Base(dir)+"/"+p.name, func(t *testing.T) { verify(t, release{program, dir}, p) })
		}
	}
}

func verify(t *testing.T, r release, p promise) {
	t.Parallel()
	frozen, err := txtar.ParseFile(r.factsFile(p))
	check(t, err)
	if len(frozen.Files) == 0 {
		t.Fatalf("%s has no cases", r.factsFile(p))
	}
	for _, c := range frozen.Files {
		// The command lines are too long to be the names of tests.
		t.Run("case", func(t *testing.T) {
			t.Parallel()
			t.Log(c.Name)
			want := strings.Split(strings.TrimSuffix(string(c.Data), "\n"), "\n")
			got := p.observe(newSandbox(t, r), c.Name)
			lost := without(want, got)
			if len(lost) > 0 {
				t.Errorf("only the release shows:\n%s\nonly this build shows:\n%s",
					strings.Join(lost, "\n"), strings.Join(without(got, want), "\n"))
			}
		})
	}
}

func without(facts, others []string) []string {
	return slices.DeleteFunc(slices.Clone(facts), func(fact string) bool { return slices.Contains(others, fact) })
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
