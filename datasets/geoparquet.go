package datasets

import (
	"github.com/parquet-go/parquet-go"

	"github.com/tracekit/tracekit/internal/base/parquetfile"
	"github.com/tracekit/tracekit/schema"
)

// geoOptions returns what a table's Parquet writer needs to write GeoParquet, if it has a geometry.
func geoOptions(d *schema.Descriptor) []parquet.WriterOption {
	if d.Table != schema.Roads {
		return nil
	}
	return []parquet.WriterOption{parquetfile.Geo("LineString")}
}
