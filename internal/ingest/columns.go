package ingest

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/schema"
)

// These are the limits of a dataset's table, met here so that a file past them is refused at once.
const (
	maxColumns   = 1000
	maxNameBytes = 990
)

// column is what an import has seen of one column, over all its files.
type column struct {
	name string
	// unnamed and twin say that the name is made up: the file has none, or has it twice.
	unnamed, twin bool
	// present says that a good row has had the column, if only as a null.
	present bool
	// usual is the kind that a format fixes, such as Double for a latitude. It may be empty.
	usual schema.Kind

	values  int64
	forms   form
	example string
	// word is the first value that is no number, and otherWords says that there are different ones.
	word       string
	otherWords bool
}

// columns has an import's columns in the order of their first appearance. Names match in any case.
type columns struct {
	all []*column
	// keys has each column under its key, and spellings under each form of its name that was met.
	keys, spellings map[string]int
	// err says why a column could not be added.
	err error
}

func newColumns() *columns { return &columns{keys: map[string]int{}, spellings: map[string]int{}} }

// cleanName drops the spaces around a name, and the line breaks that spreadsheets allow within one.
func cleanName(name string) string {
	if strings.ContainsFunc(name, unicode.IsControl) {
		name = strings.Join(strings.FieldsFunc(name, unicode.IsControl), " ")
	}
	return strings.TrimSpace(name)
}

func keyOf(name string) string { return strings.ToLower(cleanName(name)) }

// find returns a column's index, or -1.
func (cs *columns) find(name string) int {
	if name == "" {
		return -1
	}
	if index, found := cs.spellings[name]; found {
		return index
	}
	if index, found := cs.keys[keyOf(name)]; found {
		return index
	}
	return -1
}

// index returns the column of a name, and adds it if it is new. While that one is taken, it numbers the name.
func (cs *columns) index(name string, taken func(index int) bool) int {
	index, known := cs.spellings[name]
	if known && !taken(index) {
		return index
	}
	base := cleanName(name)
	if base == "" {
		base = "column"
	}
	for n := 1; cs.err == nil; n++ {
		numbered := base
		if n > 1 {
			numbered += "_" + strconv.Itoa(n)
		}
		index := cs.find(numbered)
		if index < 0 {
			index = cs.add(&column{name: strings.Clone(numbered), unnamed: cleanName(name) == "", twin: n > 1})
		}
		if taken(index) {
			continue
		}
		// Where a row has both v and V, each spelling keeps its column, whatever later rows have.
		if !known && len(cs.spellings) < 4*maxColumns {
			cs.spellings[strings.Clone(name)] = index
		}
		return index
	}
	return 0
}

func (cs *columns) add(c *column) int {
	switch {
	case len(cs.all) >= maxColumns:
		cs.err = fmt.Errorf("there are more than %d columns: %s", maxColumns, reshape)
	case len(c.name) > maxNameBytes:
		cs.err = fmt.Errorf("the column name %.40q is longer than the limit of %d bytes: shorten it",
			c.name, maxNameBytes)
	case !utf8.ValidString(c.name):
		cs.err = fmt.Errorf("the column name %.40q %w", c.name, errEncoding)
	}
	cs.all = append(cs.all, c)
	cs.keys[keyOf(c.name)] = len(cs.all) - 1
	return len(cs.all) - 1
}

const reshape = "reshape the file with DuckDB, as docs/import.md shows"

// header returns the column of each of a file's names.
func (cs *columns) header(names []string) []int {
	var indexes []int
	for _, name := range names {
		indexes = append(indexes, cs.index(name, func(index int) bool { return slices.Contains(indexes, index) }))
		if cs.err != nil {
			break
		}
	}
	return indexes
}

func (cs *columns) names() []string {
	var names []string
	for _, c := range cs.all {
		names = append(names, c.name)
	}
	return names
}

// observe notes a cell of a good row.
func (c *column) observe(value cell) {
	c.present = c.present || value.hint != absent
	if !value.hasValue() {
		return
	}
	if c.values == 0 {
		c.example = strings.Clone(value.text)
	}
	c.values++
	f := formOf(value)
	if f == word && c.forms&word == 0 {
		c.word = strings.Clone(value.text)
	}
	c.otherWords = c.otherWords || f == word && value.text != c.word
	c.forms |= f
}

// kind returns the type that keeps every value. decimalCommas says that some column clearly has those.
// Where the column is text and may have been meant as numbers, doubt says why.
func (c *column) kind(decimalCommas bool) (kind schema.Kind, doubt string) {
	has := func(f form) bool { return c.forms&f != 0 }
	switch {
	case c.forms == 0 && c.usual != "":
		return c.usual, ""
	case has(bytesForm):
		return schema.Bytes, ""
	case c.forms == array:
		return schema.JSON, ""
	case c.forms == truth:
		return schema.Bool, ""
	case c.forms == 0 || has(word|array|truth):
		return schema.Text, c.doubtAboutWord()
	case c.usual == schema.Double:
		return schema.Double, ""
	case has(point|pointOrGroup) && has(comma|commaOrGroup):
		return schema.Text, "its numbers have both points and commas: " + ungroup
	case has(commaOrGroup) && !decimalCommas, has(pointOrGroup) && !has(point) && decimalCommas:
		return schema.Text, "its numbers may have either decimals or thousands, as 1,234 and 1.234 may: " + ungroup
	case has(fraction) && has(huge):
		return schema.Text, "it has fractions, and whole numbers that a double cannot hold"
	case has(fraction):
		return schema.Double, ""
	}
	return schema.Long, ""
}

const ungroup = "save them with a decimal point and no separator of thousands"

var groupedNumber = regexp.MustCompile(`^\s*-?[1-9]\d{0,2}([.,' \x{a0}\x{202f}]\d{3})+([.,]\d+)?\s*$`)

func (c *column) doubtAboutWord() string {
	switch {
	case groupedNumber.MatchString(c.word) && strings.Count(c.word, ".") != 3: // That may be an IP address.
		return fmt.Sprintf("%q has a separator of thousands: %s", c.word, ungroup)
	case c.forms&(whole|fraction) != 0 && c.word != "" && !c.otherWords && !strings.ContainsAny(c.word, "0123456789"):
		return fmt.Sprintf("it has %.40q among its numbers: if that means no value, add --null %s",
			c.word, words.Shell(strings.TrimSpace(c.word)))
	}
	return ""
}
