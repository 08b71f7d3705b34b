package sensorfile

import (
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/filter"
	"github.com/tracekit/tracekit/schema"
)

// fault is an entry of faults, before it is known which table its sensor belongs to.
type fault struct {
	schema.Fault
	line     int
	hasTable bool
	// size is nil where the default holds.
	size *float64
}

var faultKinds = map[string]schema.FaultKind{
	"dead": schema.Dead, "stuck": schema.Stuck, "bias": schema.Biased, "noisy": schema.Noisy,
}

func (p *parser) faults(n *yaml.Node) (faults []fault) {
	for _, item := range p.list(n) {
		f, sensors := p.fault(item)
		if len(sensors) == 0 {
			faults = append(faults, f)
		}
		for _, f.Sensor = range sensors {
			faults = append(faults, f)
		}
		if len(faults) > maxSensors {
			p.problems.add(n.Line, "there are more than %s faults, which is the limit: draw them at a rate",
				words.Number(maxSensors))
			return nil
		}
	}
	return faults
}

// fault also returns the sensors that the entry names.
func (p *parser) fault(n *yaml.Node) (f fault, sensors []string) {
	f.line = n.Line
	tables := map[string]schema.Table{}
	for t := range nouns {
		tables[t.String()] = t
	}
	var size *yaml.Node // Its unit depends on the other keys.
	before := p.problems.count()
	has := p.mapping(n, "a fault", fields{
		"kind":     func(n *yaml.Node) { f.Kind, _ = choose(p, n, "a fault's kind", faultKinds) },
		"sensor":   func(n *yaml.Node) { sensors = values(p.texts(n, "sensor")) },
		"table":    func(n *yaml.Node) { f.Table, f.hasTable = choose(p, n, "a fault's table", tables) },
		"bbox":     func(n *yaml.Node) { f.Box = p.box(n) },
		"begin":    p.millis(&f.BeginMS, "begin", 0, simtime.Max),
		"end":      p.millis(&f.EndMS, "end", 0, simtime.Max),
		"size":     func(n *yaml.Node) { size = n },
		"rate":     func(n *yaml.Node) { f.PerHour = p.rate(n) },
		"duration": p.millis(&f.DurationMS, "duration", time.Second, maxFaultDuration),
	})
	if p.problems.count() > before {
		return f, sensors
	}
	if problem := f.contradiction(has); problem != "" {
		p.problems.add(f.line, "%s", problem)
		return f, sensors
	}
	if f.PerHour == 0 && f.DurationMS != 0 {
		f.EndMS, f.DurationMS = f.BeginMS+f.DurationMS, 0
	}
	switch {
	case size == nil:
	case f.Box != nil:
		f.size = new(p.number(size, "size", "m", 0, maxRange))
	default:
		f.size = new(p.faultShare(size, f.Kind))
	}
	return f, sensors
}

// contradiction says what is wrong with a fault that has some keys, whatever the sensors are.
func (f *fault) contradiction(has map[string]int) string {
	const hour = 3_600_000
	switch {
	case has["kind"] == 0:
		return "this fault has no kind: add kind: dead, stuck, bias or noisy"
	case f.Box != nil && (has["sensor"] > 0 || f.hasTable && f.Table != schema.Probes):
		return "a fault with a bbox is one of the probes there: leave sensor and table out"
	case f.Box == nil && f.hasTable && f.Table == schema.Probes:
		return "probes fail by where they are: add bbox: [WEST, SOUTH, EAST, NORTH]"
	case f.Box == nil && has["sensor"] == 0 && !f.hasTable && f.PerHour == 0:
		return "this fault does not say what fails: add sensor, table or bbox"
	case has["end"] > 0 && f.EndMS <= f.BeginMS:
		return "this fault's end is not after its begin: both are simulation times"
	case f.PerHour > 0 && f.DurationMS == 0:
		return "a fault with a rate needs to say how long each lasts: add duration, as in 5m"
	case f.PerHour == 0 && f.DurationMS > 0 && has["end"] > 0:
		return "this fault has both an end and a duration: keep one, or add a rate"
	case f.PerHour*float64(f.DurationMS) > hour:
		return "at this rate and duration a sensor would fail for more than all of the time: lower one of them"
	case has["size"] > 0 && (f.Kind == schema.Dead || f.Kind == schema.Stuck):
		return "only a fault of the kind bias or noisy has a size: leave it out"
	}
	return ""
}

// faultShare reads a size that is a share. Only a bias can be negative, or more than the whole.
func (p *parser) faultShare(n *yaml.Node, kind schema.FaultKind) float64 {
	if kind == schema.Biased {
		size := p.number(n, "size", "%", -1, 10)
		if text := p.text(n, "size"); size > 1 && !strings.HasSuffix(text.value, "%") {
			p.problems.add(text.line, "size is %s, which as a share is %g%%: write the %% sign", text.value, 100*size)
		}
		return size
	}
	return p.number(n, "size", "%", 0, 1)
}

// rate reads how often something happens, such as 2/h, and returns that for an hour.
func (p *parser) rate(n *yaml.Node) float64 {
	hours := map[string]float64{"min": 1.0 / 60, "m": 1.0 / 60, "h": 1, "hour": 1, "d": 24, "day": 24}
	text := p.text(n, "rate")
	number, unit, _ := strings.Cut(strings.ReplaceAll(text.value, " ", ""), "/")
	count, err := strconv.ParseFloat(number, 64)
	if text.value != "" && (err != nil || !decimal.MatchString(number) || count <= 0 || hours[unit] == 0) {
		p.problems.add(text.line, "rate is %q: write how often each sensor fails, such as 0.5/h or 2/day", text.value)
		return 0
	}
	return count / max(hours[unit], hours["min"])
}

func (p *parser) box(n *yaml.Node) *schema.Bounds {
	degrees := p.degrees(n, "bbox")
	if len(degrees) == 4 {
		box := &schema.Bounds{West: degrees[0], South: degrees[1], East: degrees[2], North: degrees[3]}
		if filter.CheckBox(box) == nil {
			return box
		}
	}
	p.problems.add(n.Line, "bbox is no box on Earth: write [WEST, SOUTH, EAST, NORTH] in degrees")
	return nil
}
