//go:build unix

package compat

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func decode[T any](t *testing.T, data []byte) T {
	t.Helper()
	var value T
	err := json.Unmarshal(data, &value)
	if err != nil {
		t.Fatalf("%v in:\n%s", err, data)
	}
	return value
}

func observeDigests(s *sandbox, line string) []string {
	info := decode[map[string]any](s.t, s.run(line))
	var facts []string
	for _, key := range []string{"digest", "truth_digest", "messages", "format_version"} {
		if info[key] != nil {
			facts = append(facts, fmt.Sprintf("%s is %v", key, info[key]))
		}
	}
	return facts
}

// observeColumns gives each column of a CSV file.
func observeColumns(s *sandbox, line string) []string {
	rows, err := csv.NewReader(bytes.NewReader(s.run(line))).ReadAll()
	check(s.t, err)
	var facts []string
	for i, name := range rows[0] {
		var cells []string
		for _, row := range rows[1:] {
			cells = append(cells, row[i])
		}
		facts = append(facts, fmt.Sprintf("%s is %q", name, cells))
	}
	return facts
}

func observeKeys(s *sandbox, line string) []string { return keysOf(s.t, "", s.run(line)) }

// unsteady matches the keys that come and go with the machine's load, and those that are a run's topics
// and the settings that its broker gives for them.
var unsteady = regexp.MustCompile(`\.invalid\b|\.(broker|via)\.topics\.`)

// keysOf gives the path and the type of every value in some JSON, with a prefix. A null promises no type.
func keysOf(t *testing.T, prefix string, data []byte) []string {
	var facts []string
	var walk func(path string, value any)
	walk = func(path string, value any) {
		var kind string
		switch value := value.(type) {
		case map[string]any:
			kind = "an object"
			for key, member := range value {
				walk(path+"."+key, member)
			}
		case []any:
			kind = "an array"
			for _, element := range value {
				walk(path+"[]", element)
			}
		case string:
			kind = "a string"
		case float64:
			kind = "a number"
		case bool:
			kind = "a boolean"
		}
		if kind != "" && !unsteady.MatchString(path) {
			facts = append(facts, strings.TrimSpace(prefix+" "+path+" is "+kind))
		}
	}
	walk("$", decode[any](t, data))
	slices.Sort(facts)
	return slices.Compact(facts)
}
