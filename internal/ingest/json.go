package ingest

import (
	"bytes"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/segmentio/encoding/json"

	"github.com/tracekit/tracekit/internal/base/textfile"
)

const (
	// keyColumn takes what stands before the object on a line, as in the output of kcat -K.
	keyColumn = "key"
	// maxDepth is how deep objects are flattened. A deeper one is kept as JSON.
	maxDepth    = 16
	toJSONLines = "convert it, as with jq -c '.[]'"
)

var jsonArray = regexp.MustCompile(`^\[\s*[{\]]`)

func isJSONArray(start []byte) bool { return jsonArray.Match(start) }

// comments are no part of JSON lines, and are bad rows there, but they must not hide the format.
var comments = regexp.MustCompile("^((#|//|```).*\n\\s*)+")

// isJSONLines reports whether a text's first line is an object, perhaps after a key.
func isJSONLines(start []byte) bool {
	start = start[len(comments.Find(start)):]
	line, _, _ := bytes.Cut(start, []byte("\n"))
	brace := bytes.IndexByte(line, '{')
	return brace == 0 || brace > 0 && json.Valid(line[brace:])
}

func (im *importer) jsonFormat(text *textfile.Reader) *format {
	rows := func(yield func(*row, error) bool) {
		f := &flattener{row: &row{columns: im.columns}, tokens: json.NewTokenizer(nil)}
		for number := 1; ; number++ {
			text.NextItem()
			line, err := text.Line()
			switch {
			case errors.Is(err, io.EOF):
				return
			case err != nil:
				yield(nil, fmt.Errorf("line %d: %w", number, err))
				return
			case strings.TrimSpace(line) == "{" && number == 1:
				yield(nil, errors.New("its JSON is spread over lines: put each object on one, as with jq -c"))
				return
			case strings.TrimSpace(line) == "":
				continue
			}
			f.row.start(number, line)
			f.row.fault = f.addLine(line)
			if !yield(f.row, nil) {
				return
			}
		}
	}
	return &format{name: "JSON lines", unit: "line", open: true, rows: rows}
}

// flattener puts an object's members into a row. Those of an inner object get names such as position.lat.
type flattener struct {
	row    *row
	tokens *json.Tokenizer
	data   []byte
	// keyed says that the first object had a key before it, and started that there has been one.
	keyed, started bool
}

func (f *flattener) addLine(line string) error {
	brace := strings.IndexByte(line, '{')
	if brace < 0 || f.started && !f.keyed && strings.TrimSpace(line[:brace]) != "" {
		return errors.New("it is no JSON object")
	}
	f.data = append(f.data[:0], line[brace:]...)
	if err := f.addObject(); err != nil {
		return err
	}
	if !f.started {
		f.keyed, f.started = brace > 0, true
	}
	if key := strings.TrimRight(line[:brace], " \t=:,;|"); key != "" {
		f.row.set(keyColumn, cell{key, untyped})
	}
	return nil
}

// addObject adds the object in f.data.
func (f *flattener) addObject() error {
	switch {
	case !utf8.Valid(f.data):
		return fmt.Errorf("it %w", errEncoding)
	case !json.Valid(f.data):
		// The standard library words the cause better.
		return fmt.Errorf("it is not valid JSON (%w)", stdjson.Unmarshal(f.data, new(stdjson.RawMessage)))
	}
	f.tokens.Reset(f.data)
	if !f.tokens.Next() || f.tokens.Delim != '{' {
		return errors.New("it is no JSON object")
	}
	f.addMembers("", 1)
	return nil
}

// addMembers reads up to the brace that closes an object.
func (f *flattener) addMembers(prefix string, depth int) {
	t := f.tokens
	for t.Next() && t.Delim != '}' {
		if t.Delim == ',' {
			continue
		}
		name := prefix + string(t.String())
		t.Next() // This is the colon.
		t.Next()
		switch {
		case t.Delim == '{' && depth < maxDepth:
			f.addMembers(name+".", depth+1)
		case t.Delim != 0:
			f.row.set(name, cell{f.readNested(), nested})
		case t.Value.String():
			f.row.set(name, cell{string(t.String()), quoted})
		case t.Value.Null():
			f.row.set(name, cell{hint: null})
		case t.Value.Number():
			f.row.set(name, cell{string(t.Value), number})
		default:
			f.row.set(name, cell{string(t.Value), boolean})
		}
	}
}

// readNested returns the array or object that has just opened, without the spaces between its tokens.
func (f *flattener) readNested() string {
	t := f.tokens
	depth := t.Depth
	text := bytes.Clone(t.Value)
	for t.Next() {
		text = append(text, t.Value...)
		if t.Depth == depth {
			break
		}
	}
	return string(text)
}
