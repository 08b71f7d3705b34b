package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/tracekit/tracekit/internal/bench/result"
)

const (
	panelWidth, panelHeight = 430, 170
	curvePoints             = 200
)

// micros writes microseconds to three digits, in the unit that suits them.
func micros(value float64) string {
	unit := "µs"
	for _, larger := range []string{"ms", "s"} {
		if value >= 999.5 {
			value, unit = value/1000, larger
		}
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 3, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64) + " " + unit
}

// logScale returns ticks that enclose some latencies, and the function that places one along a length.
func logScale(least, most, length float64) (ticks []tick, place func(float64) float64) {
	least = min(max(least, 1), 1e10)
	most = min(max(most, 1.5*least), 1e11)
	factors := []float64{1, 2, 5}
	if most > 100*least {
		factors = factors[:1]
	}
	var values []float64
	for power := 1.0; len(values) == 0 || values[len(values)-1] < most; power *= 10 {
		for _, factor := range factors {
			switch value := factor * power; {
			case value <= least:
				values = append(values[:0], value)
			case values[len(values)-1] < most:
				values = append(values, value)
			}
		}
	}
	first, last := values[0], values[len(values)-1]
	place = func(value float64) float64 {
		return length * math.Log(min(max(value, first), last)/first) / math.Log(last/first)
	}
	for _, value := range values {
		ticks = append(ticks, tick{place(value), micros(value)})
	}
	return ticks, place
}

// curves returns each row's points, and the range of one of their coordinates.
func curves(rows []*caseRow, points func(*caseRow) []point, coordinate func(point) float64) (all [][]point, least, most float64) {
	least = math.Inf(1)
	for _, r := range rows {
		all = append(all, points(r))
		for _, p := range all[len(all)-1] {
			least, most = min(least, coordinate(p)), max(most, coordinate(p))
		}
	}
	return all, least, most
}

func xOf(p point) float64 { return p.x }
func yOf(p point) float64 { return p.y }

func (c *chart) draw(rows []*caseRow, all [][]point, x, y func(float64) float64) chart {
	for i, points := range all {
		for k, p := range points {
			points[k] = point{x(p.x), y(p.y)}
		}
		c.Lines = append(c.Lines, line{rows[i].Name, rows[i].Colour, path(points)})
	}
	return *c
}

func (c *chart) logY(least, most float64) func(float64) float64 {
	ticks, place := logScale(least, most, c.Height)
	for _, t := range ticks {
		c.YTicks = append(c.YTicks, tick{c.Height - t.At, t.Label})
	}
	return func(value float64) float64 { return c.Height - place(value) }
}

func (c *chart) secondsX(all [][]point) func(float64) float64 {
	most := 0.1
	for _, p := range slices.Concat(all...) {
		most = max(most, p.x)
	}
	for i, step := 0.0, niceStep(most/6); i*step <= most; i++ {
		c.XTicks = append(c.XTicks, tick{c.Width * i * step / most, fmt.Sprintf("%.6g s", i*step)})
	}
	return func(seconds float64) float64 { return c.Width * seconds / most }
}

// percentileChart gives each further nine the same room, since the tail is what tells brokers apart.
func percentileChart(rows []*caseRow) chart {
	const nines = 4
	c := &chart{Title: "Latency by percentile", Unit: "due to received", Width: panelWidth, Height: panelHeight}
	x := func(n float64) float64 { return c.Width * n / nines }
	all, least, most := curves(rows, func(r *caseRow) (points []point) {
		at, samples := result.Percentiles(r.Runs...)
		for n := 0.02; n <= nines && math.Pow(10, n) <= 1.05*float64(samples); n += 0.02 {
			points = append(points, point{n, float64(at(100 - 100*math.Pow(10, -n)))})
		}
		return points
	}, yOf)
	for _, percentile := range []float64{50, 90, 99, 99.9, 99.99} {
		c.XTicks = append(c.XTicks, tick{x(-math.Log10(1 - percentile/100)), fmt.Sprint("p", percentile)})
	}
	return c.draw(rows, all, x, c.logY(least, most))
}

// completionChart stops short of 100% by what was lost.
func completionChart(rows []*caseRow) chart {
	c := &chart{Title: "Latency against completion", Unit: "% of expected deliveries made by then", Width: panelWidth, Height: panelHeight}
	all, least, most := curves(rows, func(r *caseRow) (points []point) {
		at, samples := result.Percentiles(r.Runs...)
		for i := 1; i <= curvePoints && samples > 0; i++ {
			percentile := 100 * float64(i) / curvePoints
			points = append(points, point{float64(at(percentile)), percentile * float64(samples) / float64(samples+max(r.Lost, 0))})
		}
		return points
	}, xOf)
	var x func(float64) float64
	c.XTicks, x = logScale(least, most, c.Width)
	return c.draw(rows, all, x, c.scaleY(100))
}

func latencyOverTime(rows []*caseRow) chart {
	c := &chart{Title: "Latency over time", Unit: "p99 by due time, in the median run", Width: panelWidth, Height: panelHeight}
	all, least, most := curves(rows, func(r *caseRow) (points []point) {
		timeline := r.Typical().Raw.Timeline
		for _, s := range timeline.Slices {
			if p99, ok := s.Percentile(99); ok {
				points = append(points, point{float64(s.Start-timeline.Slices[0].Start) / 1e6, float64(p99)})
			}
		}
		return points
	}, yOf)
	return c.draw(rows, all, c.secondsX(all), c.logY(least, most))
}

// throughputOverTime joins slices to about whole seconds, or sensors that report together would draw a saw.
func throughputOverTime(rows []*caseRow) chart {
	c := &chart{Title: "Throughput", Unit: "messages received a second, in the median run", Width: panelWidth, Height: panelHeight}
	all, _, most := curves(rows, func(r *caseRow) (points []point) {
		e := r.Typical().Raw
		width, span := e.Timeline.SliceMicros, e.To-e.From
		if len(e.Timeline.Slices) == 0 || span <= 0 {
			return nil
		}
		joined := max(1, min(1e6, span/4)/width, span/width/curvePoints)
		for more := joined; more <= 5*joined && more*width <= span/4; more++ {
			if more*width%1e6 == 0 {
				joined = more
				break
			}
		}
		arrived := map[int64]int64{}
		// The first slice is only part full, and bins that began just there would cut bursts in two.
		first := e.Timeline.Slices[0].Start + (1+joined/2)*width
		for _, s := range e.Timeline.Slices {
			if s.Start >= first {
				arrived[(s.Start-first)/(joined*width)] += s.Arrived
			}
		}
		seconds := float64(joined*width) / 1e6
		for bin := range min((e.To-first)/(joined*width), 2*curvePoints) {
			points = append(points, point{(float64(bin) + 0.5) * seconds, float64(arrived[bin]) / seconds})
		}
		return points
	}, yOf)
	return c.draw(rows, all, c.secondsX(all), c.scaleY(most))
}
