package datasets

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"

	"github.com/tracekit/tracekit/internal/table"
)

// decodeChunk reads whole pages. Row by row, parquet-go would copy every string.
func decodeChunk(chunk parquet.ColumnChunk, name string, c *table.Column, rows int) error {
	pages := chunk.Pages()
	defer pages.Close()
	if c.Nullable {
		c.Nulls = make([]bool, 0, rows)
	}
	decoder := chunkDecoder{column: c}
	read := 0
	for read <= rows {
		page, err := pages.ReadPage()
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			read += int(page.NumRows())
			err = decoder.add(page)
			parquet.Release(page)
		}
		if err != nil {
			return fmt.Errorf("column %s: %w", name, err)
		}
	}
	if c.Nullable && !c.IsList {
		fillNulls(c)
	}
	if c.NullItems {
		c.Ints = spread(c.Ints, decoder.nullItems, table.NullItem)
	}
	if c.Len() != rows || c.Nullable && len(c.Nulls) != rows {
		return fmt.Errorf("column %s has %d values for %d rows", name, c.Len(), rows)
	}
	return nil
}

type chunkDecoder struct {
	column     *table.Column
	dictionary *table.Column // It is converted once, at the first page that uses it.
	// items counts those that the levels have told of, and values those of them that are not null.
	items  int32
	values int
	// nullItems has an entry for each item of a column that may have null items.
	nullItems []bool
}

// add appends a page's items, which leave the nulls out, and then reads from its levels which rows they belong to.
func (d *chunkDecoder) add(page parquet.Page) error {
	c := d.column
	if page.NumNulls() > 0 && !c.IsList && !c.Nullable {
		return errors.New("it holds a null")
	}
	data := page.Data()
	var err error
	if page.Dictionary() != nil {
		err = d.addIndexes(data.Int32(), page.Dictionary())
	} else {
		err = appendPlain(c, data, int(page.NumValues()-page.NumNulls()))
	}
	if err != nil || !c.IsList && !c.Nullable {
		return err
	}
	d.addLevels(page)
	if d.values != len(c.Ints)+len(c.Codes) {
		return errors.New("its rows do not match their items")
	}
	return nil
}

func (d *chunkDecoder) addLevels(page parquet.Page) {
	c := d.column
	listed, present := byte(itemLevel(c.Type)), byte(definitionLevel(c.Type))
	repetitions := page.RepetitionLevels()
	for i, level := range page.DefinitionLevels() {
		if level >= present {
			d.values++
		}
		if level >= listed {
			d.items++
		}
		if level >= listed && c.NullItems {
			d.nullItems = append(d.nullItems, level < present)
		}
		if c.IsList && repetitions[i] > 0 {
			c.Ends[len(c.Ends)-1] = d.items
			continue
		}
		if c.IsList {
			c.Ends = append(c.Ends, d.items)
		}
		if c.Nullable {
			c.Nulls = append(c.Nulls, level == 0)
		}
	}
}

// fillNulls gives each null row the item that stands for it in memory.
func fillNulls(c *table.Column) {
	if !c.Kind.HasWords() {
		c.Ints = spread(c.Ints, c.Nulls, 0)
		return
	}
	c.Words = append(c.Words, "")
	c.Codes = spread(c.Codes, c.Nulls, int32(len(c.Words)-1))
}

// spread moves items to the rows that are not null, and puts a filler in the others.
func spread[T any](items []T, nulls []bool, filler T) []T {
	next := len(items)
	items = append(items, make([]T, len(nulls)-len(items))...)
	for row := len(nulls) - 1; row >= next; row-- {
		if nulls[row] {
			items[row] = filler
		} else {
			next--
			items[row] = items[next]
		}
	}
	return items
}

func (d *chunkDecoder) addIndexes(indexes []int32, dictionary parquet.Dictionary) error {
	c := d.column
	if d.dictionary == nil {
		// Words go straight into the column; the dictionary keeps their codes.
		d.dictionary = &table.Column{Type: c.Type, Words: c.Words}
		if c.Kind.HasWords() {
			d.dictionary.Words = slices.Grow(c.Words, dictionary.Len()+1)
			d.dictionary.Codes = make([]int32, 0, dictionary.Len())
		} else {
			d.dictionary.Ints = make([]int64, 0, dictionary.Len())
		}
		if err := appendPlain(d.dictionary, dictionary.Page().Data(), dictionary.Len()); err != nil {
			return err
		}
		c.Words = d.dictionary.Words
	}
	if c.Kind.HasWords() {
		c.Codes = appendLookedUp(c.Codes, d.dictionary.Codes, indexes)
	} else {
		c.Ints = appendLookedUp(c.Ints, d.dictionary.Ints, indexes)
	}
	return nil
}

func appendLookedUp[T any](items, dictionary []T, indexes []int32) []T {
	for _, index := range indexes {
		items = append(items, dictionary[index])
	}
	return items
}

// appendPlain appends some number of values that are not indexes into a dictionary.
func appendPlain(c *table.Column, data encoding.Values, count int) error {
	switch data.Kind() {
	case encoding.Boolean:
		bits := data.Boolean()
		for i := range count {
			c.AddInt(int64(bits[i/8] >> (i % 8) & 1))
		}
	case encoding.Int64:
		c.Ints = append(c.Ints, data.Int64()...)
	case encoding.Int32:
		for _, n := range data.Int32() {
			c.Ints = append(c.Ints, int64(n))
		}
	case encoding.Double:
		if c.Kind == table.Decimal {
			return appendDecimals(c, data.Double())
		}
		for _, value := range data.Double() {
			c.AddFloat(value)
		}
	default:
		return appendWords(c, data)
	}
	return nil
}

// appendWords expects the capacity of the codes to be the number of items to come.
func appendWords(c *table.Column, data encoding.Values) error {
	raw, offsets := data.ByteArray()
	all := string(raw)
	for i := 1; i < len(offsets); i++ {
		from, to := offsets[i-1], offsets[i]
		word := all[from:to]
		last := len(c.Words) - 1
		switch {
		case last >= 0 && word == c.Words[last]: // It has been checked, and the item will share it.
		case c.Kind != table.Bytes && !utf8.ValidString(word):
			return errors.New("it holds text that is not UTF-8")
		case c.Kind == table.JSON && (!json.Valid(raw[from:to]) || strings.ContainsAny(word, "\r\n")):
			// Such a value goes into messages as it is, where it must not break out of its place.
			return errors.New("it holds a value that is not one line of JSON")
		case last == 0: // Where items differ at all, nearly each has a word of its own. Nulls get one more.
			c.Words = slices.Grow(c.Words, cap(c.Codes)-len(c.Codes)+1)
		}
		c.AddText(word)
	}
	return nil
}

func appendDecimals(c *table.Column, values []float64) error {
	scaled, decimals := c.Ints, c.Decimals
	for _, value := range values {
		if !(math.Abs(value) < table.MaxMagnitude) {
			return fmt.Errorf("%g is no measurement", value)
		}
		scaled = append(scaled, table.Scale(value, decimals))
	}
	c.Ints = scaled
	return nil
}
