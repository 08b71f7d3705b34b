package suite

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/tracekit/tracekit/internal/bench/result"
	"github.com/tracekit/tracekit/schema"
)

// duckDB runs SQL over a dataset's files in DuckDB's own program, which shares no code with tracekit or any engine.
type duckDB struct {
	program, dataset string
	manifest         *schema.Manifest
}

func findDuckDB(dataset string, m *schema.Manifest) (duckDB, error) {
	program, err := exec.LookPath("duckdb")
	if err != nil {
		return duckDB{}, errors.New("the answers are worked out by DuckDB, which is not on the PATH: " +
			"install it, as with pip install duckdb-cli")
	}
	return duckDB{program, dataset, m}, nil
}

func sqlText(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
func sqlName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// views defines each table as a replay with some number of copies sends it. The truth has no copies.
func (d duckDB) views(multiply int) string {
	var script strings.Builder
	script.WriteString("SET TimeZone = 'UTC';\n")
	for _, t := range d.manifest.Descriptors() {
		var parts []string
		for _, part := range d.manifest.Tables[t.Table].Parts {
			parts = append(parts, sqlText(part.Path))
		}
		if len(parts) == 0 {
			continue
		}
		copies := multiply
		if t.Table.IsTruth() {
			copies = 1
		}
		fmt.Fprintf(&script,
			"CREATE VIEW %s AS SELECT %s FROM read_parquet([%s]), range(%d) AS copies(tracekit_copy);\n",
			sqlName(t.Name), sentColumns(t, copies), strings.Join(parts, ", "), copies)
	}
	return script.String()
}

func sentColumns(t *schema.Descriptor, copies int) string {
	const copySuffix = "if(tracekit_copy = 0, '', '~copy' || (tracekit_copy + 1))"
	columns := []string{sqlName("time")}
	for i, c := range t.Columns {
		switch {
		case c.Private:
		case i == t.ID() && copies > 1:
			columns = append(columns, fmt.Sprintf("%[1]s || %[2]s AS %[1]s", sqlName(c.Name), copySuffix))
		default:
			columns = append(columns, sqlName(c.Name))
		}
	}
	return strings.Join(columns, ", ")
}

// run returns what a script prints, as JSON. It works in the dataset's folder, whose name may look like a pattern.
func (d duckDB) run(ctx context.Context, file, script string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, d.program, "-bail", "-json", "-init", os.DevNull)
	cmd.Dir = d.dataset
	cmd.Stdin = strings.NewReader(script)
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	printed, err := cmd.Output()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, fmt.Errorf("DuckDB cannot run %s (%w):\n%s", file, err, bytes.TrimSpace(complaint.Bytes()))
	}
	return printed, nil
}

// writeAnswers writes a query's right answers to a Parquet file.
func (d duckDB) writeAnswers(ctx context.Context, q *Query, multiply int, path string) error {
	// The query may end in a semicolon or in a comment.
	script := fmt.Sprintf("%sCREATE VIEW tracekit_answers AS\n%s\n;\nCOPY tracekit_answers TO %s (FORMAT parquet);",
		d.views(multiply), q.answer, sqlText(path))
	_, err := d.run(ctx, answerFile, script)
	return err
}

// score returns the figures that a query's score.sql gives the job's output, which is in a file of JSON lines.
func (d duckDB) score(ctx context.Context, q *Query, multiply int, answers, output string) ([]result.Score, error) {
	script := fmt.Sprintf("%sCREATE TABLE answers AS FROM %s LIMIT 0;\nCOPY answers FROM %s (FORMAT json);\n"+
		"UNPIVOT (SELECT COLUMNS(*)::DOUBLE FROM (\n%s\n)) ON COLUMNS(*) INTO NAME name VALUE value;",
		d.views(multiply), sqlText(answers), sqlText(output), strings.TrimRight(q.score, "; \t\r\n"))
	printed, err := d.run(ctx, scoreFile, script)
	if err != nil {
		return nil, err
	}
	var scores []result.Score
	if err := json.Unmarshal(printed, &scores); err != nil {
		return nil, fmt.Errorf("%s must give one row of numbers: %w", scoreFile, err)
	}
	return scores, nil
}
