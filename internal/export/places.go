package export

import (
	"context"
	"iter"
	"maps"
	"slices"

	"github.com/paulmach/orb"

	"github.com/tracekit/tracekit/schema"
)

type sensorProperties struct {
	Table    string   `json:"table"        parquet:"table"`
	SensorID string   `json:"sensor_id"    parquet:"sensor_id"`
	EdgeID   *string  `json:"edge_id"      parquet:"edge_id"`
	Pos      *float64 `json:"pos_m"        parquet:"pos_m"`
	Bearing  *float64 `json:"bearing"      parquet:"bearing"`
	FOV      *float64 `json:"fov"          parquet:"fov"`
	Range    *float64 `json:"range_m"      parquet:"range_m"`
	// Interpolated marks a sensor that was placed after the simulation.
	Interpolated bool   `json:"interpolated" parquet:"interpolated"`
	Geometry     []byte `json:"-"            parquet:"geometry"`
}

func (p sensorProperties) withWKB(geometry []byte) sensorProperties {
	p.Geometry = geometry
	return p
}

func sensorFeatures(_ context.Context, j *job) iter.Seq2[feature[sensorProperties], error] {
	return func(yield func(feature[sensorProperties], error) bool) {
		m, detectors := j.manifest, j.detectors()
		for _, d := range m.SensorDescriptors() {
			sets, cameras := m.Sensors.SetsOf(d.Table), m.Sensors.CamerasOf(d.Table)
			for i, sensor := range d.Sensors {
				p := sensorProperties{Table: d.Name, SensorID: sensor.ID}
				if i < len(sets) && len(sets[i].Detectors) > 0 {
					first := detectors[sets[i].Detectors[0]]
					p.EdgeID, p.Pos, p.Interpolated = &first.EdgeID, &first.PosM, sets[i].Interpolated
				}
				if i < len(cameras) {
					p.Bearing, p.FOV, p.Range = &cameras[i].Bearing, &cameras[i].FOV, &cameras[i].RangeM
				}
				if !yield(feature[sensorProperties]{p, orb.Point{sensor.At.Lon, sensor.At.Lat}}, nil) {
					return
				}
			}
		}
	}
}

func (j *job) detectors() map[string]schema.Detector {
	byID := map[string]schema.Detector{}
	for _, d := range j.manifest.Detectors {
		byID[d.ID] = d
	}
	return byID
}

type roadProperties struct {
	EdgeID     string  `json:"edge_id"         parquet:"edge_id"`
	LaneIndex  int32   `json:"lane_index"      parquet:"lane_index"`
	Length     float64 `json:"length_m"        parquet:"length_m"`
	SpeedLimit float64 `json:"speed_limit_kmh" parquet:"speed_limit_kmh"`
	Geometry   []byte  `json:"-"               parquet:"geometry"`
}

func (p roadProperties) withWKB(geometry []byte) roadProperties {
	p.Geometry = geometry
	return p
}

func roadFeatures(ctx context.Context, j *job) iter.Seq2[feature[roadProperties], error] {
	const kmhPerMS = 3.6
	return func(yield func(feature[roadProperties], error) bool) {
		roads, err := j.roads(ctx)
		if err != nil {
			yield(feature[roadProperties]{}, err)
			return
		}
		for _, edge := range slices.Sorted(maps.Keys(roads)) {
			for index, lane := range roads[edge] {
				var line orb.LineString
				for _, at := range lane.Shape {
					line = append(line, orb.Point{at.Lon, at.Lat})
				}
				p := roadProperties{
					EdgeID: edge, LaneIndex: int32(index), Length: lane.Length,
					SpeedLimit: round(lane.MaxSpeed * kmhPerMS),
				}
				if !yield(feature[roadProperties]{p, line}, nil) {
					return
				}
			}
		}
	}
}
