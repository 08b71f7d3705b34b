// Package fcd streams SUMO's floating car data: XML, CSV or Parquet, the first two perhaps gzipped.
package fcd

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"sync/atomic"
	"time"

	"github.com/tracekit/tracekit/internal/base/textfile"
)

// lookAhead bounds the records that are held while the units and the step are worked out.
const lookAhead = 200_000

var errMesoscopic = errors.New("no vehicle in it has a lane, so it is from a mesoscopic simulation, whose positions are not true ones, or holds only persons")

// reader is one format's parser.
type reader interface {
	next() (record, error) // io.EOF after the last
	where() int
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

	name, unit string
	reader     reader
	source     *counter
	ahead      []record
	aheadErr   error
	persons    personCounter
}

// counter knows how far into a file its reader has come.
type counter struct {
	Source
	read atomic.Int64
	size int64
}

// Source is a file. Only Parquet needs ReadAt.
type Source interface {
	io.Reader
	io.ReaderAt
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.Source.Read(p)
	c.read.Add(int64(n))
	return n, err
}

func (c *counter) ReadAt(p []byte, offset int64) (int, error) {
	c.read.Add(int64(len(p)))
	return c.Source.ReadAt(p, offset)
}

// Open tells the format from the content, and reads far enough to know the
// units. The size is 0 where it is not known, as for a pipe.
func Open(name string, source Source, size int64) (*File, error) {
	f := &File{name: name, unit: "line", source: &counter{Source: source, size: size}}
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
	} else if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", name, err)
	}
	return f, f.inspect()
}

// problem says where in the file something is wrong.
func (f *File) problem(place int, err error) error {
	remedy := "correct it, or have SUMO write it again"
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = errors.New("the file is cut short")
	case errors.Is(err, errMesoscopic):
		remedy = "run the scenario microscopically"
	}
	return fmt.Errorf("%s, %s %d: %w: %s", f.name, f.unit, place, err, remedy)
}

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
	if f.ahead = nil; f.aheadErr != nil {
		return record{}, f.aheadErr
	}
	return f.read()
}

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
			f.First, previous, times = r.time, r.time, 1
		} else if r.time > previous {
			f.Spacing, previous, times = gcd(f.Spacing, r.time-previous), r.time, times+1
		}
		if r.id == "" && first == nil { // a long wait for the first vehicle takes no room
			f.ahead = f.ahead[:0]
		}
		if f.ahead = append(f.ahead, r); r.id != "" {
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
	f.X, f.Y, f.Degrees = first.x, first.y, units.degrees()
	for i, has := range []bool{first.hasAngle, first.lane != "", first.vehicleType != ""} {
		if !has {
			f.Lacks = append(f.Lacks, fieldNames[[]int{fieldAngle, fieldLane, fieldType}[i]])
		}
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

// unitGuess tells degrees from metres. Nothing in a file says which it has,
// and a small network's metres look like degrees, until a vehicle moves: a
// metre is about a hundred-thousandth of a degree.
type unitGuess struct {
	tooLarge, fine bool
	driven, moved  float64 // by the speeds, and by the coordinates
	last           map[string]record
}

func (u *unitGuess) add(r record) {
	u.tooLarge = u.tooLarge || math.Abs(r.x) > 180 || math.Abs(r.y) > 90
	u.fine = u.fine || math.Round(r.x*100)/100 != r.x || math.Round(r.y*100)/100 != r.y
	if before, seen := u.last[r.id]; seen {
		u.driven += math.Abs(r.speed+before.speed) / 2 * (r.time - before.time).Seconds()
		u.moved += math.Hypot(r.x-before.x, r.y-before.y)
	} else if u.last == nil {
		u.last = map[string]record{}
	}
	u.last[r.id] = r
}

func (u *unitGuess) sure() bool { return u.tooLarge || u.driven > 20 }

func (u *unitGuess) degrees() bool {
	if u.tooLarge || u.driven > 1 {
		return !u.tooLarge && u.moved < u.driven/100
	}
	return u.fine && u.moved < 0.01 // SUMO gives metres two decimals
}
