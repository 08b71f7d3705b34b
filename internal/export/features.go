package export

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"iter"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/encoding/wkb"

	"github.com/tracekit/tracekit/internal/base/parquetfile"
)

// feature is a geometry and its properties, which are a struct with tags for both JSON and Parquet.
type feature[P any] struct {
	properties P
	geometry   orb.Geometry
}

// withWKB is a struct of properties that can make its row of GeoParquet.
type withWKB[P any] interface{ withWKB(geometry []byte) P }

// geographic returns the formats of an export whose geometries are all of one type.
func geographic[P withWKB[P]](
	geometryType string, features func(context.Context, *job) iter.Seq2[feature[P], error],
) map[string]format {
	asJSON := func(ctx context.Context, j *job, w io.Writer) (int, error) {
		return writeGeoJSON(w, features(ctx, j))
	}
	asParquet := func(ctx context.Context, j *job, w io.Writer) (int, error) {
		return writeParquet(w, geoRows(features(ctx, j)), parquetfile.Geo(geometryType))
	}
	return map[string]format{".geojson": asJSON, ".parquet": asParquet, ".geoparquet": asParquet}
}

func geoRows[P withWKB[P]](features iter.Seq2[feature[P], error]) iter.Seq2[P, error] {
	return func(yield func(P, error) bool) {
		for f, err := range features {
			var geometry []byte
			if err == nil {
				geometry, err = wkb.Marshal(f.geometry)
			}
			if !yield(f.properties.withWKB(geometry), err) {
				return
			}
		}
	}
}

// These stand in for orb's own GeoJSON types, which would bring a MongoDB driver into the binary.
type (
	jsonFeature struct {
		Type       string       `json:"type"`
		Properties any          `json:"properties"`
		Geometry   jsonGeometry `json:"geometry"`
	}
	jsonGeometry struct {
		Type        string       `json:"type"`
		Coordinates orb.Geometry `json:"coordinates"`
	}
)

// writeGeoJSON writes a feature a line, and never holds them all.
func writeGeoJSON[P any](w io.Writer, features iter.Seq2[feature[P], error]) (count int, _ error) {
	out := bufio.NewWriter(w) // It keeps its first error for Flush.
	encoder := json.NewEncoder(out)
	_, _ = out.WriteString(`{"type":"FeatureCollection","features":[` + "\n")
	for f, err := range features {
		if err != nil {
			return 0, err
		}
		if count > 0 {
			_ = out.WriteByte(',')
		}
		err = encoder.Encode(jsonFeature{"Feature", f.properties, jsonGeometry{f.geometry.GeoJSONType(), f.geometry}})
		if err != nil {
			return 0, err
		}
		count++
	}
	_, _ = out.WriteString("]}\n")
	return count, out.Flush()
}
