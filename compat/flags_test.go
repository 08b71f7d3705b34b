//go:build unix

package compat

import (
	"regexp"
	"strings"
	"testing"
)

var (
	commandLine = regexp.MustCompile(`(?m)^  ([a-z]+)  +[A-Z]`)
	flagLine    = regexp.MustCompile(`(?m)^  (?:(-\w), |    )(--[\w-]+)(?: (\S+))?  +(.*)$`)
	// The help gives a default as "(default 30s)" or as "none (default)". After "default:" comes prose, which may change.
	defaultValue = regexp.MustCompile(`\(default "?([^\s";)]*[^\s";,)])|(\S+) \(default[,)]`)
)

// commands asks for the help of the program and of each of its commands.
func commands(t *testing.T, r release) []string {
	cases := []string{"--help"}
	for _, match := range commandLine.FindAllSubmatch(newSandbox(t, r).run("--help"), -1) {
		cases = append(cases, string(match[1])+" --help")
	}
	return cases
}

// observeFlags gives the commands in a help text, and each flag's name, shorthand, kind of value and default.
func observeFlags(s *sandbox, line string) []string {
	help := string(s.run(line))
	var facts []string
	for _, match := range commandLine.FindAllStringSubmatch(help, -1) {
		facts = append(facts, match[1]+" is a command")
	}
	for _, match := range flagLine.FindAllStringSubmatch(help, -1) {
		shorthand, name, kind, usage := match[1], match[2], match[3], match[4]
		value := defaultValue.FindStringSubmatch(usage)
		switch {
		case kind != "":
			// A flag may come to take more, as in "none|FILE".
			for alternative := range strings.SplitSeq(kind, "|") {
				facts = append(facts, name+" takes "+alternative)
			}
		case value == nil:
			facts = append(facts, name+" is a switch, off by default")
		default:
			facts = append(facts, name+" is a switch")
		}
		if shorthand != "" {
			facts = append(facts, name+" is also "+shorthand)
		}
		if value != nil {
			facts = append(facts, name+" defaults to "+strings.Join(value[1:], ""))
		}
	}
	return facts
}
