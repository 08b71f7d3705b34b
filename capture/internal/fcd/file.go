// Package fcd streams SUMO's floating car data: XML, CSV or Parquet, the first two perhaps gzipped.
package fcd

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/tracekit/tracekit/internal/base/textfile"
)

// lookAhead bounds the records that are held while the units and the step are worked out.
const lookAhead = 200_000

// importHint ends a message about a file that may not be SUMO's at all.
const importHint = "for real data, use tracekit import"

// UnixTimes is past the times of any simulation but one that counts from 1970. It falls in the year 1990.
const UnixTimes = 20 * 365 * 24 * time.Hour

var errMesoscopic = errors.New("no vehicle in it has a lane, so it is from a mesoscopic simulation, " +
	"whose positions are not true ones, or holds only persons")

var errOtherXML = errors.New("not the <fcd-export> of SUMO's --fcd-output")

// reader is one format's parser.
type reader interface {
	next() (record, error) // io.EOF after the last
	where() int            // the line, or in Parquet the row, that was read last
}

// File is an FCD file whose beginning has been read.
type File struct {
	// Degrees says that x and y are longitude and latitude, not metres.
	Degrees bool
	// First is the first time, and Spacing divides the gaps between the times.
	First, Spacing time.Duration
	// Step divides the times themselves. It is less than Spacing for times such as 15, 25 and 35.
	Step time.Duration
	// Lacks lists which of "angle", "lane" and "type" the file leaves out.
	Lacks []string
	// X and Y are the first vehicle's.
	X, Y float64

	name   string
	unit   string // "line" or "row"
	reader reader
	source *counter
	// ahead are the records that inspect has read, and aheadErr is what stopped it.
	ahead    []record
	aheadErr error
	persons  personCounter
}

// counter knows how far into a file its reader has come.
type counter struct {
	source Source
	read   atomic.Int64
	size   int64
}

// Source is a file. Only Parquet needs ReadAt.
type Source interface {
	io.Reader
	io.ReaderAt
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.source.Read(p)
	c.read.Add(int64(n))
	return n, err
}

func (c *counter) ReadAt(p []byte, offset int64) (int, error) {
	c.read.Add(int64(len(p)))
	return c.source.ReadAt(p, offset)
}

// Open tells the format from the content, and reads far enough to know the
// units. The size is 0 where it is not known, as for a pipe.
func Open(name string, source Source, size int64) (*File, error) {
	f := &File{name: name, unit: "line", source: &counter{source: source, size: size}}
	text, err := textfile.New(f.source)
	if err == nil {
		start, _ := text.Peek(512)
		switch {
		case bytes.HasPrefix(start, []byte("PAR1")):
			f.unit = "row"
			f.reader, err = newParquetReader(f.source, size)
		case bytes.HasPrefix(bytes.TrimSpace(start), []byte("<")):
			f.reader = newXMLReader(text)
		default:
			f.reader, err = newCSVReader(text)
		}
	}
	if errors.Is(err, io.ErrUnexpectedEOF) && f.unit == "line" {
		return nil, f.problem(1, err)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w; %s", name, err, importHint)
	}
	return f, f.inspect()
}

// problem says where in the file something is wrong.
func (f *File) problem(place int, err error) error {
	remedy := "correct it, or have SUMO write it again"
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = errors.New("the file is cut short")
	case len(f.ahead) == 0 && errors.Is(err, errNoSimulationTime):
		remedy += "; " + importHint
	case errors.Is(err, errOtherXML):
		remedy = "name such a file; " + importHint
	case errors.Is(err, errMesoscopic):
		remedy = "run the scenario microscopically"
	}
	return fmt.Errorf("%s, %s %d: %w: %s", f.name, f.unit, place, err, remedy)
}

// read returns the next record. It counts a person, and keeps only that record's time.
func (f *File) read() (record, error) {
	for {
		r, err := f.reader.next()
		if err != nil && !errors.Is(err, io.EOF) {
			return r, f.problem(f.reader.where(), err)
		}
		if r.onFoot {
			f.persons.add(r.id, r.time)
			r.id = ""
		}
		if !r.sameTime {
			return r, err
		}
	}
}

// next returns first the records that inspect has read, and then the rest.
func (f *File) next() (record, error) {
	if len(f.ahead) > 0 {
		r := f.ahead[0]
		f.ahead = f.ahead[1:]
		return r, nil
	}
	f.ahead = nil
	if f.aheadErr != nil {
		return record{}, f.aheadErr
	}
	return f.read()
}

// inspect reads ahead until it knows the units and the spacing of the times.
func (f *File) inspect() error {
	const enoughTimes = 100
	var units unitGuess
	var first *record
	var times int
	var previous time.Duration
	for len(f.ahead) < lookAhead && (times < enoughTimes || !units.sure()) {
		r, err := f.read()
		if err != nil {
			f.aheadErr = err
			break
		}
		if times == 0 {
			f.First = r.time
			previous = r.time
			times++
		} else if r.time > previous {
			f.Spacing = gcd(f.Spacing, r.time-previous)
			previous = r.time
			times++
		}
		// Of the empty times before the first vehicle, only the last is kept.
		if r.id == "" && first == nil {
			f.ahead = f.ahead[:0]
		}
		f.ahead = append(f.ahead, r)
		if r.id != "" {
			first = cmp.Or(first, &r)
			units.add(r)
		}
	}
	switch {
	case first != nil:
	case !errors.Is(f.aheadErr, io.EOF):
		return f.aheadErr
	case len(f.persons.lastSeen) > 0:
		return f.problem(1, errMesoscopic)
	default:
		return fmt.Errorf("%s holds no vehicle: name the --fcd-output of a run with traffic", f.name)
	}
	f.Spacing = cmp.Or(f.Spacing, gcd(time.Second, f.First))
	f.Step = gcd(f.Spacing, f.First)
	f.X, f.Y = first.x, first.y
	f.Degrees = units.degrees()
	if !first.hasAngle {
		f.Lacks = append(f.Lacks, "angle")
	}
	if first.lane == "" {
		f.Lacks = append(f.Lacks, "lane")
	}
	if first.vehicleType == "" {
		f.Lacks = append(f.Lacks, "type")
	}
	return nil
}

// Meets reports whether some of the times that begin at first, and are spacing apart, are multiples of a period.
func Meets(first, spacing, period time.Duration) bool { return first%gcd(period, spacing) == 0 }

func gcd(a, b time.Duration) time.Duration {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
