// Package expect compares a stream job's output with the rows that are expected of it. docs/jobs.md gives the rules.
package expect

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/ingest"
)

// maxRows bounds the expected rows, all of which are held in memory.
const maxRows = 10_000_000

// Settings say what is expected, and how closely.
type Settings struct {
	// File holds the rows, as Parquet, CSV or JSON lines.
	File string
	// Key names the columns that tell one row from another.
	Key []string
	// Due, if set, names the column with the event time that a row waits for.
	Due string
	// Updates says that a later message for a key replaces the earlier one, and that one with no value deletes it.
	Updates   bool
	Tolerance Tolerance
}

// Tolerance is how far a number may be from the expected one. The zero value allows only for rounding in sums.
type Tolerance struct{ Absolute, Relative float64 }

// ParseTolerance reads a difference such as 0.01, or a share of the expected number such as 0.5%.
func ParseTolerance(text string) (Tolerance, error) {
	digits, isShare := strings.CutSuffix(strings.TrimSpace(text), "%")
	number, isNumber := parseNumber(strings.TrimSpace(digits))
	switch {
	case !isNumber || number < 0:
		return Tolerance{}, errors.New("write a difference such as 0.01, or a share such as 0.5%")
	case isShare:
		return Tolerance{Relative: number / 100}, nil
	}
	return Tolerance{Absolute: number}, nil
}

// Load reads the expected rows, and returns a checker that has seen no message yet.
func Load(ctx context.Context, s Settings) (*Checker, error) {
	var rows [][]ingest.Value
	names, err := ingest.ReadValues(ctx, s.File, s.Key, func(row []ingest.Value) error {
		if len(rows) == maxRows {
			return fmt.Errorf("there are more rows than the limit of %s: check a part of the output",
				words.Number(maxRows))
		}
		rows = append(rows, row)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(names) == 0 { // JSON lines with no rows have no columns.
		names = slices.DeleteFunc(append(slices.Clone(s.Key), s.Due), func(name string) bool { return name == "" })
	}
	for i, row := range rows {
		rows[i] = append(row, slices.Repeat([]ingest.Value{{Null: true}}, len(names)-len(row))...)
	}
	c := newChecker(s, names, rows)
	if err := c.findColumns(); err != nil {
		return nil, err
	}
	if err := c.addRows(rows); err != nil {
		return nil, fmt.Errorf("%s: %w", s.File, err)
	}
	return c, nil
}

func (c *Checker) findColumns() (err error) {
	for _, name := range c.settings.Key {
		index, err := c.find("--key", name)
		if err != nil {
			return err
		}
		c.key = append(c.key, index)
	}
	if c.settings.Due != "" {
		c.due, err = c.find("--due", c.settings.Due)
	}
	return err
}

func (c *Checker) find(flag, name string) (int, error) {
	index, found := c.indexes[strings.ToLower(strings.TrimSpace(name))]
	if found {
		return index, nil
	}
	var names []string
	for _, column := range c.columns {
		names = append(names, column.name)
	}
	return 0, fmt.Errorf("%s names %q, which is no column of %s: %s",
		flag, name, c.settings.File, words.Suggest(name, names, "%s"))
}

func (c *Checker) addRows(rows [][]ingest.Value) error {
	for i, column := range c.columns {
		if example := commaNumber(rows, i); example != "" {
			return fmt.Errorf("%s has numbers such as %s: save them with a decimal point and no separator of "+
				"thousands or, if they are text, as Parquet or JSON lines", column.name, example)
		}
		if column.kind == numbers && slices.Contains(c.key, i) && hasLookalikes(rows, i) {
			c.columns[i].kind = texts
		}
	}
	c.rows = make([]row, len(rows))
	for i, values := range rows {
		c.rows[i].want = values
		key := c.keyOf(values)
		if earlier, taken := c.byKey[key]; taken {
			return fmt.Errorf("rows %d and %d both have %s: add a column to --key that tells them apart",
				earlier+1, i+1, c.describeKey(values))
		}
		c.byKey[key] = i
		if c.settings.Due == "" {
			continue
		}
		due, isTime := parseTime(values[c.due].Text)
		if !isTime {
			return fmt.Errorf("row %d has %s in --due %s, which is neither a date nor Unix milliseconds",
				i+1, strconv.Quote(values[c.due].Text), c.settings.Due)
		}
		c.rows[i].dueMillis = due
	}
	return nil
}
