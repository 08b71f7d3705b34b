package expect

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/segmentio/encoding/json"

	"github.com/tracekit/tracekit/internal/bench/result"
	"github.com/tracekit/tracekit/internal/ingest"
)

const (
	// shownDifferences is how many of each kind are listed, and shownRunes is how much of a value.
	shownDifferences = 5
	shownRunes       = 60
)

// Checker holds the expected rows, and what has come for each. It is for one goroutine at a time.
type Checker struct {
	settings Settings
	columns  []column
	// indexes has each column under its name in lower case.
	indexes map[string]int
	// objects has the names of the inner objects whose members are columns, such as window for window.end.
	objects map[string]bool
	key     []int
	due     int
	rows    []row
	byKey   map[string]int

	// answered and right count the rows that have an answer, and a right one.
	answered, right int
	// changes counts the rows' first answers and, under Updates, the later ones that differ.
	changes int64
	// extra counts the messages that stay extra whatever follows, and firstExtra lists some.
	extra      int64
	firstExtra []result.Difference
	// unexpected has the keys that are not expected, under Updates, where they may yet be deleted.
	unexpected map[string]result.Difference
}

// row is an expected row, and the answer that counts for it so far.
type row struct {
	want      []ingest.Value
	dueMillis int64
	answered  bool
	// mistake says how the answer differs. It is empty for a right one.
	mistake string
	Arrival
}

// Arrival says when a message came, in microseconds on any clock, and how large it was.
type Arrival struct{ Micros, Bytes int64 }

func newChecker(s Settings, names []string, rows [][]ingest.Value) *Checker {
	c := &Checker{
		settings:   s,
		indexes:    map[string]int{},
		objects:    map[string]bool{},
		byKey:      make(map[string]int, len(rows)),
		unexpected: map[string]result.Difference{},
	}
	for i, name := range names {
		c.columns = append(c.columns, column{name, kindOf(rows, i)})
		name = strings.ToLower(name)
		c.indexes[name] = i
		for end, letter := range name {
			if letter == '.' {
				c.objects[name[:end]] = true
			}
		}
	}
	return c
}

// Timed reports whether the rows have due times.
func (c *Checker) Timed() bool { return c.settings.Due != "" }

// Complete reports whether no more messages are needed: each row has an answer or, under Updates, a right one.
func (c *Checker) Complete() bool {
	if c.settings.Updates {
		return c.right == len(c.rows) && len(c.unexpected) == 0
	}
	return c.answered == len(c.rows)
}

// Changes returns a count that grows while the job gets on with the expected rows.
func (c *Checker) Changes() int64 { return c.changes }

// Add takes the job's next message.
func (c *Checker) Add(key, value []byte, micros int64) {
	if len(value) == 0 {
		c.addDeletion(key)
		return
	}
	got, isObject := c.decode(value)
	if !isObject {
		c.addExtra("", "it is no JSON object: "+quote(string(value)))
		return
	}
	index, expected := c.byKey[c.keyOf(got)]
	const unknown = "no such row is expected"
	switch {
	case expected:
		c.answer(&c.rows[index], got, Arrival{micros, int64(len(key) + len(value))})
	case c.settings.Updates:
		c.unexpected[c.keyOf(got)] = result.Difference{Kind: "extra", Key: c.describeKey(got), Detail: unknown}
	default:
		c.addExtra(c.describeKey(got), unknown)
	}
}

// answer keeps a row's first right answer or, under Updates, the first of its last equally good ones.
func (c *Checker) answer(r *row, got []ingest.Value, arrival Arrival) {
	if r.answered && !c.settings.Updates {
		c.addExtra(c.describeKey(got), "it came again")
	}
	mistake := c.mistake(got, r.want)
	if r.isRight() && (mistake == "" || !c.settings.Updates) {
		return
	}
	if !r.answered || c.settings.Updates && mistake != r.mistake {
		c.changes++
	}
	c.forget(r)
	r.answered, r.mistake, r.Arrival = true, mistake, arrival
	c.answered++
	if r.isRight() {
		c.right++
	}
}

func (r *row) isRight() bool { return r.answered && r.mistake == "" }

func (c *Checker) forget(r *row) {
	if r.isRight() {
		c.right--
	}
	if r.answered {
		c.answered--
	}
	r.answered = false
}

// addDeletion takes a message with no value. Its key is an object with the key's columns, or the value of the only one.
func (c *Checker) addDeletion(key []byte) {
	got, isObject := c.decode(key)
	if !isObject && len(c.key) == 1 {
		got[c.key[0]] = valueOf(key)
	}
	hasKey := slices.ContainsFunc(c.key, func(index int) bool { return got[index].Text != "" })
	switch {
	case !c.settings.Updates:
		c.addExtra(quote(string(key)), "it has no value: if the job updates its results, add --updates")
	case !hasKey:
		c.addExtra(quote(string(key)), "it has no value, and its key has none of the columns of --key")
	default:
		delete(c.unexpected, c.keyOf(got))
		if index, expected := c.byKey[c.keyOf(got)]; expected {
			c.forget(&c.rows[index])
		}
	}
}

func (c *Checker) addExtra(key, detail string) {
	c.extra++
	if len(c.firstExtra) < shownDifferences {
		c.firstExtra = append(c.firstExtra, result.Difference{Kind: "extra", Key: key, Detail: detail})
	}
}

// decode returns a message's value for each column. It passes over all other members.
func (c *Checker) decode(message []byte) (values []ingest.Value, isObject bool) {
	values = slices.Repeat([]ingest.Value{{Null: true}}, len(c.columns))
	return values, c.addMembers(values, "", message)
}

func (c *Checker) addMembers(values []ingest.Value, prefix string, object []byte) (isObject bool) {
	var members map[string]json.RawMessage
	if json.Unmarshal(object, &members) != nil || members == nil {
		return false
	}
	// Of two names that differ only in case, the same one always counts.
	for _, name := range slices.Sorted(maps.Keys(members)) {
		raw := members[name]
		name = prefix + strings.ToLower(strings.TrimSpace(name))
		index, wanted := c.indexes[name]
		switch {
		case c.objects[name] && bytes.HasPrefix(raw, []byte("{")):
			c.addMembers(values, name+".", raw)
		case wanted:
			values[index] = valueOf(raw)
		}
	}
	return true
}

func valueOf(raw json.RawMessage) ingest.Value {
	var text string
	switch {
	case string(raw) == "null":
		return ingest.Value{Null: true}
	case bytes.HasPrefix(raw, []byte(`"`)) && json.Unmarshal(raw, &text) == nil:
		return ingest.Value{Text: text, Quoted: true}
	}
	return ingest.Value{Text: string(raw)}
}

func (c *Checker) keyOf(values []ingest.Value) string {
	var key []byte
	for _, index := range c.key {
		key = strconv.AppendQuote(key, c.columns[index].canonical(values[index]))
	}
	return string(key)
}

func (c *Checker) describeKey(values []ingest.Value) string {
	var parts []string
	for _, index := range c.key {
		parts = append(parts, c.columns[index].name+"="+show(values[index]))
	}
	return strings.Join(parts, " ")
}

// mistake names the columns in which an answer differs, or returns "".
func (c *Checker) mistake(got, want []ingest.Value) string {
	var parts []string
	for i, column := range c.columns {
		if c.Timed() && i == c.due && got[i].Null {
			continue // A job need not know when its answer was due.
		}
		if !column.equal(got[i], want[i], c.settings.Tolerance) {
			parts = append(parts, fmt.Sprintf("%s is %s, not %s", column.name, show(got[i]), show(want[i])))
		}
	}
	return strings.Join(parts, "; ")
}

func show(v ingest.Value) string {
	switch {
	case v.Null:
		return "null"
	case v.Quoted:
		return quote(v.Text)
	}
	return fmt.Sprintf("%.*s", shownRunes, v.Text)
}

func quote(text string) string { return fmt.Sprintf("%.*q", shownRunes, text) }

// Answers returns the verdict on the messages so far.
func (c *Checker) Answers() *result.Answers {
	var wrong, missing []result.Difference
	for i := range c.rows {
		switch r := &c.rows[i]; {
		case !r.answered && len(missing) < shownDifferences:
			missing = append(missing, result.Difference{Kind: "missing", Key: c.describeKey(r.want)})
		case r.answered && !r.isRight() && len(wrong) < shownDifferences:
			wrong = append(wrong, result.Difference{Kind: "wrong", Key: c.describeKey(r.want), Detail: r.mistake})
		}
	}
	unexpected := slices.SortedFunc(maps.Values(c.unexpected), func(a, b result.Difference) int {
		return cmp.Compare(a.Key, b.Key)
	})
	extra := slices.Concat(c.firstExtra, unexpected)
	return &result.Answers{
		Correct:     int64(c.right),
		Wrong:       int64(c.answered - c.right),
		Missing:     int64(len(c.rows) - c.answered),
		Extra:       c.extra + int64(len(c.unexpected)),
		Differences: slices.Concat(wrong, missing, extra[:min(len(extra), shownDifferences)]),
	}
}

// Arrivals yields each answer that counts, after the event time that it waited for in Unix milliseconds.
func (c *Checker) Arrivals() iter.Seq2[int64, Arrival] {
	return func(yield func(int64, Arrival) bool) {
		for i := range c.rows {
			if r := &c.rows[i]; r.answered && !yield(r.dueMillis, r.Arrival) {
				return
			}
		}
	}
}
