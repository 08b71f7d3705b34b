//go:build unix

package compat

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// listedIn gives the cases in a file, one to a line.
func listedIn(name string) func(*testing.T, release) []string {
	return func(t *testing.T, _ release) []string {
		text, err := os.ReadFile(filepath.Join("testdata", "cases", name))
		check(t, err)
		var cases []string
		for line := range strings.Lines(string(text)) {
			line = strings.TrimSpace(line)
			if line != "" && !strings.HasPrefix(line, "#") {
				cases = append(cases, line)
			}
		}
		return cases
	}
}

// freeze records a release in a new folder, which appears only once all has been recorded. It needs SUMO.
func freeze(t *testing.T, name string) {
	if *binaryFlag == "" {
		t.Fatal("-freeze needs the released program: name it with -binary")
	}
	target := filepath.Join("testdata", "releases", name)
	_, err := os.Stat(target)
	if err == nil {
		t.Fatalf("%s is frozen already, and must never change: choose another name", target)
	}
	r := release{*binaryFlag, t.TempDir()}
	freezeFiles(t, r)
	freezeProgress(t, r)
	for _, p := range promises {
		var frozen txtar.Archive
		for _, line := range p.cases(t, r) {
			t.Run("freeze/"+p.name, func(t *testing.T) {
				facts := p.observe(newSandbox(t, r), line)
				if len(facts) == 0 {
					t.Fatalf("%s shows nothing to freeze", line)
				}
				frozen.Files = append(frozen.Files, txtar.File{Name: line, Data: []byte(strings.Join(facts, "\n"))})
			})
		}
		check(t, os.WriteFile(r.factsFile(p), txtar.Format(&frozen), 0o666))
	}
	if t.Failed() {
		t.FailNow()
	}
	check(t, os.CopyFS(target, os.DirFS(r.dir)))
}

// freezeFiles has the release write a dataset of two parts, a pack and a plan's result.
func freezeFiles(t *testing.T, r release) {
	s := newSandbox(t, r)
	s.run("demo -o demo")
	check(t, os.Rename(s.path("traffic.rou.xml"), s.path("demo/motorway.rou.xml")))
	s.run("capture demo/motorway.sumocfg --sensors sensors.yaml --begin 4m --end 6m -o dataset")
	s.run(`pack dataset --no-truth --title "Light traffic" --license Apache-2.0 -o pack.zip`)
	s.run("bench dataset --plan plan.yaml --to $BROKER -o result.json")
	for _, name := range []string{"dataset", "pack.zip", "result.json"} {
		check(t, os.Rename(s.path(name), filepath.Join(r.dir, name)))
	}
}

func freezeProgress(t *testing.T, r release) {
	stored := map[string]progress{}
	for _, line := range listedIn("checkpoints.txt")(t, r) {
		stored[line] = stopPartWay(newSandbox(t, r), line)
	}
	data, err := json.MarshalIndent(stored, "", " ")
	check(t, err)
	check(t, os.WriteFile(filepath.Join(r.dir, progressFile), append(data, '\n'), 0o666))
}
