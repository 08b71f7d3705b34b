package capture

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/atomicfile"
	"github.com/tracekit/tracekit/internal/base/sentinel"
	"github.com/tracekit/tracekit/internal/base/words"
)

// These stand in a sweep's folder beside its datasets. The simulation is removed at the end.
const (
	indexName      = "index.csv"
	simulationName = "simulation.tmp"
)

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9.]+`)

// entry names a variant by its number, so that no two clash, and by its values.
func (s *sweep) entry(i int) Variant {
	const maxNameBytes = 120
	digits := len(strconv.Itoa(len(s.variants)))
	v := Variant{Name: fmt.Sprintf("%0*d", digits, i+1), Values: map[string]string{}}
	for k, axis := range s.axes {
		value := s.variants[i].Values[k]
		v.Values[axis.Key] = value
		v.Name += "_" + unsafeInName.ReplaceAllString(axis.Key+"-"+strings.ReplaceAll(value, "%", "pct"), "-")
	}
	v.Name = strings.TrimRight(v.Name[:min(len(v.Name), maxNameBytes)], ".")
	return v
}

// checkOutput lets Force replace an earlier sweep of the same variants, and nothing else.
func (s *sweep) checkOutput() error {
	dir := s.options.Output
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot write to %s (%w): choose another output folder", dir, err)
	}
	state := ""
	for _, entry := range entries {
		name := entry.Name()
		switch {
		case strings.HasPrefix(name, "."): // Locks are hidden, and nothing hidden is touched.
			continue
		case name == indexName && s.isIndex(filepath.Join(dir, name)):
			state = "a sweep"
		case s.isDatasetName(name):
			if err := datasets.CheckOutput(filepath.Join(dir, name), true); err != nil {
				return err
			}
			state = cmp.Or(state, "a sweep that broke off")
		default:
			return sentinel.Errorf(datasets.ErrExists, "%s already exists and holds %s, which is no part of this "+
				"sweep: choose another output folder, or remove that one", dir, name)
		}
	}
	if state != "" && !s.options.Force {
		return sentinel.Errorf(datasets.ErrExists,
			"%s already exists and holds %s: choose another output folder, or run it again with --force", dir, state)
	}
	return nil
}

// replacement ends the name of the folder that a killed run was replacing a dataset with.
var replacement = regexp.MustCompile(`\.new\d*(\.old)?$`)

func (s *sweep) isDatasetName(name string) bool {
	name = replacement.ReplaceAllString(name, "")
	return name == simulationName || slices.ContainsFunc(s.index, func(v Variant) bool { return v.Name == name })
}

// isIndex reports whether a file starts as this sweep's index does.
func (s *sweep) isIndex(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	header, err := csv.NewReader(file).Read()
	return err == nil && slices.Equal(header, s.indexHeader())
}

func (s *sweep) indexHeader() []string {
	header := []string{"dataset"}
	for _, axis := range s.axes {
		header = append(header, axis.Key)
	}
	return append(header, "messages", "digest")
}

func (s *sweep) writeIndex() error {
	rows := [][]string{s.indexHeader()}
	for _, v := range s.index {
		row := []string{v.Name}
		for _, axis := range s.axes {
			row = append(row, words.Cell(v.Values[axis.Key]))
		}
		rows = append(rows, append(row, strconv.FormatInt(v.Messages, 10), v.Digest))
	}
	var text bytes.Buffer
	if err := csv.NewWriter(&text).WriteAll(rows); err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(s.options.Output, indexName), text.Bytes())
}
