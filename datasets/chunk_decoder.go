package datasets

import (
	"errors"
	"fmt"
	"io"
	"math"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"

	"github.com/tracekit/tracekit/internal/table"
)

// decodeChunk reads whole pages. Row by row, parquet-go would copy every string.
func decodeChunk(chunk parquet.ColumnChunk, name string, c *table.Column, rows int) error {
	pages := chunk.Pages()
	defer pages.Close()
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
	decoded := len(c.Ints) + len(c.Codes)
	if c.Kind == table.List {
		decoded = len(c.Ends)
	}
	if decoded != rows {
		return fmt.Errorf("column %s has %d values for %d rows", name, decoded, rows)
	}
	return nil
}

type chunkDecoder struct {
	column     *table.Column
	dictionary *table.Column // It is converted once, at the first page that uses it.
}

func (d *chunkDecoder) add(page parquet.Page) error {
	if page.NumNulls() > 0 {
		return errors.New("it holds a null")
	}
	c, data := d.column, page.Data()
	items := len(c.Ints)
	var err error
	if page.Dictionary() != nil {
		err = d.addIndexes(data.Int32(), page.Dictionary())
	} else {
		err = appendPlain(c, data)
	}
	if c.Kind == table.List {
		for _, level := range page.RepetitionLevels() {
			if level == 0 {
				c.Ends = append(c.Ends, 0)
			}
			items++
			c.Ends[len(c.Ends)-1] = int32(items)
		}
		if items != len(c.Ints) {
			return errors.New("its lists do not match their items")
		}
	}
	return err
}

func (d *chunkDecoder) addIndexes(indexes []int32, dictionary parquet.Dictionary) error {
	c := d.column
	if d.dictionary == nil {
		// Words go straight into the column; the dictionary keeps their codes.
		d.dictionary = &table.Column{Kind: c.Kind, Decimals: c.Decimals, Words: c.Words}
		if err := appendPlain(d.dictionary, dictionary.Page().Data()); err != nil {
			return err
		}
		c.Words = d.dictionary.Words
	}
	if c.Kind == table.Text {
		for _, index := range indexes {
			c.Codes = append(c.Codes, d.dictionary.Codes[index])
		}
		return nil
	}
	for _, index := range indexes {
		c.Ints = append(c.Ints, d.dictionary.Ints[index])
	}
	return nil
}

// appendPlain appends values that are not indexes into a dictionary.
func appendPlain(c *table.Column, data encoding.Values) error {
	switch data.Kind() {
	case encoding.Int64:
		c.Ints = append(c.Ints, data.Int64()...)
	case encoding.Int32:
		for _, n := range data.Int32() {
			c.Ints = append(c.Ints, int64(n))
		}
	case encoding.Double:
		for _, value := range data.Double() {
			if !(math.Abs(value) < table.MaxMagnitude) {
				return fmt.Errorf("%g is no measurement", value)
			}
			c.AddFloat(value)
		}
	default:
		raw, offsets := data.ByteArray()
		all := string(raw)
		for i := 1; i < len(offsets); i++ {
			word := all[offsets[i-1]:offsets[i]]
			if !utf8.ValidString(word) {
				return errors.New("it holds text that is not UTF-8")
			}
			c.AddText(word)
		}
	}
	return nil
}
