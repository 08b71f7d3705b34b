package datasets

import (
	"github.com/parquet-go/parquet-go"

	"github.com/tracekit/tracekit/schema"
)

// roadsMetadata makes truth/roads GeoParquet. With no crs, positions are longitudes and latitudes on WGS84.
const roadsMetadata = `{"version":"1.1.0","primary_column":"geometry",` +
	`"columns":{"geometry":{"encoding":"WKB","geometry_types":["LineString"]}}}`

// geoOptions returns what a table's Parquet writer needs to write GeoParquet, if it has a geometry.
func geoOptions(d *schema.Descriptor) []parquet.WriterOption {
	if d.Table != schema.Roads {
		return nil
	}
	return []parquet.WriterOption{parquet.KeyValueMetadata("geo", roadsMetadata)}
}
