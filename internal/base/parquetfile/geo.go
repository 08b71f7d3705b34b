package parquetfile

import (
	"fmt"

	"github.com/parquet-go/parquet-go"
)

// Geo makes a file GeoParquet, whose column geometry holds WKB of one type, such as "Point".
// With no crs, its positions are longitudes and latitudes on WGS84.
func Geo(geometryType string) parquet.WriterOption {
	const metadata = `{"version":"1.1.0","primary_column":"geometry",` +
		`"columns":{"geometry":{"encoding":"WKB","geometry_types":[%q]}}}`
	return parquet.KeyValueMetadata("geo", fmt.Sprintf(metadata, geometryType))
}
