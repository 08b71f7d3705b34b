package truth

import (
	"time"

	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/schema"
)

// Each pair of functions here follows the columns of one descriptor in schema/more_truth.go.

// crossingRow makes the row of a crossing that a frame has for the period (after, through].
func crossingRow(c frame.Crossing, after, through time.Time) schema.Row {
	var end, leave any
	if c.Left {
		end, leave = through, c.Leave
	}
	values := []any{end, c.Detector, c.Vehicle, c.Entry, leave, c.Passed, c.Length, c.Class, c.Interpolated}
	return schema.Row{Time: after, Values: values}
}

// crossingOf also returns the frame in which the vehicle left, which is zero if it never did.
func crossingOf(row schema.Row) (c frame.Crossing, end time.Time) {
	v := row.Values
	return frame.Crossing{
		Detector: orZero[string](v[1]), Vehicle: orZero[string](v[2]),
		Entry: orZero[float64](v[3]), Leave: orZero[float64](v[4]), Left: v[0] != nil, Passed: orZero[bool](v[5]),
		Length: orZero[float64](v[6]), Class: orZero[string](v[7]), Interpolated: orZero[bool](v[8]),
	}, orZero[time.Time](v[0])
}

func eventRow(e frame.Event) schema.Row {
	var lat, lon any
	if e.At != nil {
		lat, lon = e.At.Lat, e.At.Lon
	}
	return schema.Row{Time: e.Begin, Values: []any{
		nullIfZero(e.End), e.Kind, e.Subject, nullIfZero(e.Detail), nullIfZero(e.SensorTable),
		nullIfZero(e.Edge), nullIfNil(e.Lane), nullIfNil(e.Pos), lat, lon,
	}}
}

func eventOf(row schema.Row) frame.Event {
	v := row.Values
	e := frame.Event{
		Begin: row.Time, End: orZero[time.Time](v[0]), Kind: orZero[string](v[1]), Subject: orZero[string](v[2]),
		Detail: orZero[string](v[3]), SensorTable: orZero[string](v[4]),
		Place: frame.Place{Edge: orZero[string](v[5]), Lane: orNil[int32](v[6]), Pos: orNil[float64](v[7])},
	}
	if v[8] != nil {
		e.At = &geo.Point{Lat: orZero[float64](v[8]), Lon: orZero[float64](v[9])}
	}
	return e
}

func nullIfZero[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}

func nullIfNil[T any](value *T) any {
	if value == nil {
		return nil
	}
	return *value
}

func orZero[T any](value any) T {
	typed, _ := value.(T)
	return typed
}

func orNil[T any](value any) *T {
	if typed, isSet := value.(T); isSet {
		return &typed
	}
	return nil
}
