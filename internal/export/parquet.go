package export

import (
	"io"
	"iter"

	"github.com/parquet-go/parquet-go"
)

// writeParquet writes structs, whose tags name the columns.
func writeParquet[R any](w io.Writer, rows iter.Seq2[R, error], options ...parquet.WriterOption) (count int, _ error) {
	const groupRows = 1 << 14 // A row may be a whole trajectory.
	options = append(options, parquet.Compression(&parquet.Zstd), parquet.MaxRowsPerRowGroup(groupRows))
	out := parquet.NewGenericWriter[R](w, options...)
	for row, err := range rows {
		if err != nil {
			return 0, err
		}
		if _, err := out.Write([]R{row}); err != nil {
			return 0, err
		}
		count++
	}
	return count, out.Close()
}
