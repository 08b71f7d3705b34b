package fcd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"time"

	"github.com/tracekit/tracekit/capture/internal/sumo"
	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

// Limits, far above any real file's.
const (
	maxVehicles = 2_000_000 // at one time
	maxGap      = 48 * time.Hour
)

// UnknownClass is every vehicle's class, which FCD does not hold.
const UnknownClass = "unknown"

// Locate turns a file's x, y and angle into a position and a heading.
type Locate func(x, y, angle float64) (geo.Point, float64, error)

// Frames yields the frames of a span, under the file's own times. A frame is
// yielded only once the file has shown that it is whole.
func (f *File) Frames(ctx context.Context, span frame.Span, locate Locate) iter.Seq2[*frame.Frame, error] {
	return func(yield func(*frame.Frame, error) bool) {
		s := &stream{file: f, span: span, locate: locate, now: f.First, due: span.Begin + span.Period}
		s.yield = func(fr *frame.Frame) bool {
			if f.source.size > 0 {
				fr.Done = float64(f.source.read.Load()) / float64(f.source.size)
			}
			return ctx.Err() == nil && yield(fr, nil)
		}
		if err := s.run(); err != nil && !errors.Is(err, errStopped) {
			yield(nil, err)
		}
	}
}

var errStopped = errors.New("no more frames are wanted")

// stream gathers a file's records into frames.
type stream struct {
	file     *File
	span     frame.Span
	locate   Locate
	yield    func(*frame.Frame) bool
	now, due time.Duration // of the records being read, and of the next frame
	vehicles []frame.Vehicle
	names    frame.Names
	place    int // of the last vehicle
}

func (s *stream) run() error {
	for {
		r, err := s.file.next()
		switch {
		case errors.Is(err, io.EOF):
			return s.finishBefore(s.now + 1)
		case err != nil:
			return err
		case r.time < s.now:
			return s.file.problem(r.place, fmt.Errorf(
				"the time goes back from %s to %s, and entries must be sorted by time",
				simtime.Format(s.now), simtime.Format(r.time)))
		case r.time-s.now > maxGap && s.place > 0:
			return s.file.problem(r.place, fmt.Errorf("the time jumps from %s to %s, past the limit of 48 hours",
				simtime.Format(s.now), simtime.Format(r.time)))
		case r.time > s.now:
			if err := s.finishBefore(r.time); err != nil {
				return err
			}
			s.now = r.time
		}
		if r.id != "" && r.time == s.due {
			if err := s.add(r); err != nil {
				return s.file.problem(r.place, err)
			}
		}
	}
}

func (s *stream) add(r record) error {
	if len(s.vehicles) == maxVehicles {
		return fmt.Errorf("there are more vehicles at one time than the limit of %d", maxVehicles)
	}
	at, heading, err := s.locate(r.x, r.y, r.angle)
	edge, lane := sumo.SplitLane(r.lane)
	name := func(text string) string { return s.names.Of([]byte(text)) }
	s.vehicles = append(s.vehicles, frame.Vehicle{
		ID: name(r.id), Edge: name(edge), Lane: lane, Type: name(r.vehicleType),
		Class: UnknownClass, At: at, Heading: heading, Speed: r.speed,
	})
	s.place = r.place
	return err
}

// finishBefore yields the frames before a time. Those that the file leaves out are empty.
func (s *stream) finishBefore(t time.Duration) error {
	if t <= s.span.Begin && !s.yield(&frame.Frame{Time: s.span.Date.Add(t)}) {
		return errStopped
	}
	for ; s.due < t; s.due += s.span.Period {
		if s.span.End != 0 && s.due > s.span.End {
			return errStopped
		}
		f := frame.New(s.span.Date.Add(s.due), s.vehicles, nil)
		f.Incidents = &schema.Incidents{Pedestrians: s.file.persons.count(s.span.Begin, s.due)}
		// Equal neighbours share a word.
		if ids := f.Vehicles.Column(table.VehicleID); len(ids.Words) < len(ids.Codes) {
			row := 0
			for int(ids.Codes[row]) == row {
				row++
			}
			return s.file.problem(s.place, fmt.Errorf("vehicle %q is there twice at %s",
				ids.Text(row), simtime.Format(s.due)))
		}
		s.vehicles = s.vehicles[:0]
		if !s.yield(f) {
			return errStopped
		}
	}
	return nil
}
