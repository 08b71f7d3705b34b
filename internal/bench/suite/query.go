package suite

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/tracekit/tracekit/internal/base/textfile"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/bench/expect"
	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/setting"
	"github.com/tracekit/tracekit/internal/wire"
	"github.com/tracekit/tracekit/replay"
)

// The files of a query's folder that tracekit reads. Any others are for the engines.
const (
	settingsFile = "query.yaml"
	questionFile = "question.md"
	answerFile   = "answer.sql"
	scoreFile    = "score.sql"

	maxFileBytes = 1 << 20
)

//go:embed queries
var standard embed.FS

// Query is one question to an engine.
type Query struct {
	Name string `json:"name"`
	// Question is the first line of its question.md.
	Question string `json:"question"`

	files fs.FS
	// answer and score are DuckDB's SQL. The score may be empty.
	answer, score string
	options       replay.Options
	expected      expect.Settings
}

// querySettings is a query.yaml.
type querySettings struct {
	Tables, Key                     []string
	Duplicate, Late, Due, Tolerance string
	Updates                         bool
}

func standardFolder() fs.FS {
	folder, _ := fs.Sub(standard, "queries") // The name is sound.
	return folder
}

// WriteStandard copies the standard queries into a new folder.
func WriteStandard(dir string) error {
	if _, err := os.Lstat(dir); err == nil {
		return fmt.Errorf("%s already exists: choose another folder", dir)
	}
	return os.CopyFS(dir, standardFolder())
}

// ReadQueries returns the queries in a folder, or without one the standard queries. Names, if any, choose among them.
func ReadQueries(dir string, names []string) ([]*Query, error) {
	folder := standardFolder()
	if dir != "" {
		folder = os.DirFS(dir)
	}
	entries, err := fs.ReadDir(folder, ".")
	if err != nil {
		return nil, fmt.Errorf("cannot read the queries in %s: %w", dir, errors.Unwrap(err))
	}
	var all []string
	for _, entry := range entries {
		info, err := fs.Stat(folder, entry.Name()) // This follows a link.
		if err == nil && info.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			all = append(all, entry.Name())
		}
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("%s holds no query's folder: name the folder above those", dir)
	}
	for _, name := range names {
		if !slices.Contains(all, name) {
			return nil, broker.Misuse(fmt.Errorf("there is no query %q: %s", name, words.Suggest(name, all, "%s")))
		}
	}
	var queries []*Query
	for _, name := range all {
		if len(names) > 0 && !slices.Contains(names, name) {
			continue
		}
		q, err := readQuery(folder, name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", filepath.Join(dir, name), err)
		}
		queries = append(queries, q)
	}
	return queries, nil
}

func readQuery(folder fs.FS, name string) (*Query, error) {
	if !wire.ValidName(name) {
		return nil, errors.New("a query's name goes into topics: use letters, digits, dots, hyphens and underscores")
	}
	files, err := fs.Sub(folder, name)
	if err != nil {
		return nil, err
	}
	texts := map[string]string{}
	for _, file := range []string{settingsFile, questionFile, answerFile, scoreFile} {
		texts[file], err = readText(files, file)
		if err != nil && (file != scoreFile || !errors.Is(err, fs.ErrNotExist)) {
			return nil, fmt.Errorf("%w: a query needs %s, %s and %s", err, settingsFile, questionFile, answerFile)
		}
	}
	q := &Query{Name: name, files: files, answer: texts[answerFile], score: texts[scoreFile]}
	question, _, _ := strings.Cut(strings.TrimSpace(texts[questionFile]), "\n")
	q.Question = strings.TrimSpace(question)
	if err := q.parseSettings(texts[settingsFile]); err != nil {
		return nil, fmt.Errorf("%s: %w", settingsFile, err)
	}
	return q, nil
}

func readText(files fs.FS, name string) (string, error) {
	file, err := files.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := textfile.New(file)
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	data, err := io.ReadAll(io.LimitReader(text, maxFileBytes+1))
	if len(data) > maxFileBytes {
		return "", fmt.Errorf("%s is larger than the limit of %s", name, words.Bytes(maxFileBytes))
	}
	return string(data), err
}

func (q *Query) parseSettings(text string) (err error) {
	var s querySettings
	decoder := yaml.NewDecoder(strings.NewReader(text))
	decoder.KnownFields(true)
	const keys = "the keys are tables and key, which take lists, and due, tolerance, updates, duplicate and late"
	if err := decoder.Decode(&s); err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("%w; %s", err, keys)
	}
	if len(s.Tables) == 0 || len(s.Key) == 0 {
		return errors.New("tables or key is missing: " + keys)
	}
	q.expected = expect.Settings{Key: s.Key, Due: s.Due, Updates: s.Updates}
	q.expected.Tolerance, err = expect.ParseTolerance(cmp.Or(s.Tolerance, "0"))
	if err != nil {
		return fmt.Errorf("tolerance: %w", err)
	}
	q.options = setting.DefaultOptions()
	q.options.Only = s.Tables
	setters := setting.Replay(&q.options)
	if err := setters["duplicate"](cmp.Or(s.Duplicate, "0%")); err != nil {
		return fmt.Errorf("duplicate: %w", err)
	}
	if err := setters["late"](cmp.Or(s.Late, "0%")); err != nil {
		return fmt.Errorf("late: %w", err)
	}
	return q.options.Check()
}
