//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	fencedBlock = regexp.MustCompile("(?s)```(\\w+)\n(.*?)```")
	// timing matches what differs from run to run: how long things took, and so how fast they went.
	timing = regexp.MustCompile(`[\d.]+(ns|µs|ms|s)\b|[\d,]+ a second`)
	// slowness matches the lines that come and go with the machine's speed: progress, and a warning of lateness.
	slowness = regexp.MustCompile(`(?m)^( *\d+% .*|tracekit: warning: .*keep up.*)\n`)
)

// The page's commands run in one shell, and must print what the page shows.
func TestTheTutorialPrintsWhatItShows(t *testing.T) {
	need(t, "sumo", "java", "kcat", "duckdb")
	dir := t.TempDir()
	check(t, os.Symlink(binary(t), filepath.Join(dir, "tracekit")))
	writeFile(t, filepath.Join(dir, "scripts", "kafka"),
		"#!/bin/sh\nexec '%s' \"$@\"\n", filepath.Join(root, "scripts", "kafka"))
	check(t, os.Chmod(filepath.Join(dir, "scripts", "kafka"), 0o755))

	var script, want strings.Builder
	for _, block := range fencedBlock.FindAllStringSubmatch(readFile(t, filepath.Join(root, "docs", "tutorial.md")), -1) {
		switch block[1] {
		case "yaml":
			fmt.Fprintf(&script, "cat > demo/my-sensors.yaml <<'END'\n%sEND\n", block[2])
		case "console":
			for line := range strings.Lines(block[2]) {
				if typed, isCommand := strings.CutPrefix(line, "$ "); isCommand {
					script.WriteString(typed)
				} else {
					want.WriteString(line)
				}
			}
		}
	}
	shell := command{program: "bash", dir: dir, env: []string{
		"PATH=" + dir + string(os.PathListSeparator) + os.Getenv("PATH"),
		"TRACEKIT_KAFKA_DIR=" + filepath.Join(dir, "kafka"),
	}}
	defer shell.ok(t, "-c", "scripts/kafka stop")
	got := shell.ok(t, "-e", "-o", "pipefail", "-c", "exec 2>&1\n"+script.String())

	got = timing.ReplaceAllString(slowness.ReplaceAllString(got, ""), "TIMING")
	if shown := timing.ReplaceAllString(want.String(), "TIMING"); got != shown || shown == "" {
		t.Errorf("the commands print\n%s\nand the page shows\n%s", got, shown)
	}
}
