package sensing

import (
	"math"
	"strings"

	"github.com/tracekit/tracekit/internal/base/draw"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

// As on many real plates, there is no I and no O.
const letters, digits = "ABCDEFGHJKLMNPQRSTUVWXYZ", "0123456789"

// plateAlphabets has what each character of a plate can be.
var plateAlphabets = [...]string{letters, letters, letters, digits, digits, digits, digits, letters, letters, letters}

type plates struct {
	reporting
	all               []*plateCamera
	byDetector        map[string][]plateLane
	numbers, readings draw.Key
	waiting           []plateRead // These go into the next report.
	errors            schema.PlateErrors
}

type plateCamera struct {
	id      string
	figures schema.PlateNoise
	busy    bool
}

type plateLane struct {
	camera *plateCamera
	index  int
}

type plateRead struct {
	plateLane
	plate, vehicle string
	millis         int64
}

func newPlates(m *schema.Manifest) *plates {
	p := &plates{
		reporting: newReporting(m, schema.Plates), byDetector: map[string][]plateLane{},
		numbers: draw.New(m.Seed, "plate"), readings: draw.New(m.Seed, "read"),
	}
	laneOf := map[string]int{}
	for _, d := range m.Detectors {
		laneOf[d.ID] = d.LaneIndex
	}
	for _, spec := range m.Sensors.Plates {
		camera := &plateCamera{id: spec.ID, figures: withOwn(m.Noise, schema.Plates, spec.Noise).Plates}
		p.all = append(p.all, camera)
		for _, detector := range spec.Detectors {
			p.byDetector[detector] = append(p.byDetector[detector], plateLane{camera, laneOf[detector]})
		}
	}
	return p
}

func (p *plates) sense(f *frame.Frame) *table.Batch {
	for i := range f.Crossings {
		if c := &f.Crossings[i]; c.Passed {
			for _, lane := range p.byDetector[c.Detector] {
				p.read(lane, passageOf(f, c), p.date+int64(math.Round(c.Leave*1000)))
			}
		}
	}
	if !p.isDue(f) {
		return p.newBatch(0)
	}
	b := p.newBatch(len(p.waiting))
	for _, read := range p.waiting {
		b.AddRow(f.Time.UnixMilli())
		b.Column(table.SensorID).AddText(read.camera.id)
		b.Column(table.PlateText).AddText(read.plate)
		b.Column(table.PlateLane).AddInt(int64(read.index))
		b.Column(table.PlateAge).AddInt(f.Time.UnixMilli() - read.millis)
		b.Column(table.PlateVehicle).AddText(read.vehicle)
	}
	p.waiting = p.waiting[:0]
	return b.Sorted(table.Order{table.SensorID, table.PlateVehicle})
}

func (p *plates) read(lane plateLane, passage schema.Passage, millis int64) {
	camera := lane.camera
	camera.busy = true
	p.errors.Passages++
	key := passageKey(p.readings, camera.id, passage)
	if key.Uniform(0) < camera.figures.Miss {
		p.errors.Missed++
		return
	}
	plate := p.plateOf(passage.VehicleID)
	if key.Uniform(1) < camera.figures.Misread {
		p.errors.Misread++
		plate = misread(plate, key)
	}
	p.waiting = append(p.waiting, plateRead{lane, plate, passage.VehicleID, millis})
}

func (p *plates) plateOf(vehicleID string) string {
	key := p.numbers.Text(vehicleID)
	var plate [len(plateAlphabets)]byte
	for i, alphabet := range plateAlphabets {
		plate[i] = alphabet[key.Index(int64(i), len(alphabet))]
	}
	return string(plate[:])
}

// misread puts another letter in place of a letter, or another digit in place of a digit.
func misread(plate string, key draw.Key) string {
	wrong := []byte(plate)
	i := key.Index(2, len(wrong))
	alphabet := plateAlphabets[i]
	further := 1 + key.Index(3, len(alphabet)-1)
	wrong[i] = alphabet[(strings.IndexByte(alphabet, wrong[i])+further)%len(alphabet)]
	return string(wrong)
}

func (p *plates) idle() (ids []string) {
	for _, camera := range p.all {
		if !camera.busy {
			ids = append(ids, camera.id)
		}
	}
	return ids
}
