package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/tracekit/tracekit/internal/bench/result"
)

const curvePoints = 200

// micros writes microseconds to three digits, in the unit that suits them.
func micros(value float64) string {
	unit := "µs"
	for _, larger := range []string{"ms", "s"} {
		if value >= 999.5 {
			value /= 1000
			unit = larger
		}
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 3, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64) + " " + unit
}

// logScale returns ticks that enclose some latencies, and the function that places one on an axis.
func logScale(least, most float64) (ticks []tick, place func(float64) float64) {
	least = min(max(least, 1), 1e10)
	most = min(max(most, 1.5*least), 1e11)
	factors := []float64{1, 2, 5}
	if most > 100*least {
		factors = factors[:1]
	}
	var values []float64
	for power := 1.0; len(values) == 0 || values[len(values)-1] < most; power *= 10 {
		for _, factor := range factors {
			value := factor * power
			switch {
			case value <= least:
				values = append(values[:0], value)
			case values[len(values)-1] < most:
				values = append(values, value)
			}
		}
	}
	first, last := values[0], values[len(values)-1]
	place = func(value float64) float64 {
		return full * math.Log(min(max(value, first), last)/first) / math.Log(last/first)
	}
	for _, value := range values {
		ticks = append(ticks, tick{place(value), micros(value)})
	}
	return ticks, place
}

// curves returns the points of each row's case.
func curves(rows []*caseRow, points func(*result.Case) []point) [][]point {
	var all [][]point
	for _, r := range rows {
		all = append(all, points(r.Case))
	}
	return all
}

// extent returns the least and the greatest of each coordinate.
func extent(all [][]point) (least, most point) {
	least = point{math.Inf(1), math.Inf(1)}
	for _, p := range slices.Concat(all...) {
		least = point{min(least.x, p.x), min(least.y, p.y)}
		most = point{max(most.x, p.x), max(most.y, p.y)}
	}
	return least, most
}

// addCurves draws each row's points, which x and y place on the chart.
func (c *chart) addCurves(rows []*caseRow, all [][]point, x, y func(float64) float64) {
	for i, points := range all {
		for k, p := range points {
			points[k] = point{x(p.x), y(p.y)}
		}
		c.Lines = append(c.Lines, line{Name: rows[i].Name, Colour: rows[i].Colour, Path: path(points)})
	}
}

// logY sets the ticks for a range of latencies, and returns the function that places one.
func (c *chart) logY(least, most float64) func(float64) float64 {
	ticks, place := logScale(least, most)
	for _, t := range ticks {
		c.YTicks = append(c.YTicks, tick{full - t.At, t.Label})
	}
	return func(value float64) float64 { return full - place(value) }
}

// secondsX sets the ticks from zero to some seconds, and returns the function that places a time.
func (c *chart) secondsX(most float64) func(float64) float64 {
	most = max(most, 0.1)
	step := niceStep(most / 6)
	for i := 0.0; i*step <= most; i++ {
		c.XTicks = append(c.XTicks, tick{full * i * step / most, fmt.Sprintf("%.6g s", i*step)})
	}
	return func(seconds float64) float64 { return full * seconds / most }
}

// percentileChart gives p90, p99, p99.9 and p99.99 the same room each, since the tail is what tells brokers apart.
// Its x is the number of nines.
func percentileChart(rows []*caseRow) chart {
	const nines = 4
	all := curves(rows, func(c *result.Case) (points []point) {
		at, samples := result.Percentiles(c.Runs...)
		for n := 0.02; n <= nines && math.Pow(10, n) <= 1.05*float64(samples); n += 0.02 {
			points = append(points, point{n, float64(at(100 - 100*math.Pow(10, -n)))})
		}
		return points
	})
	least, most := extent(all)
	c := chart{Title: "Latency by percentile", Unit: "due to received"}
	x := func(n float64) float64 { return full * n / nines }
	for _, percentile := range []float64{50, 90, 99, 99.9, 99.99} {
		c.XTicks = append(c.XTicks, tick{x(-math.Log10(1 - percentile/100)), fmt.Sprint("p", percentile)})
	}
	y := c.logY(least.y, most.y)
	c.addCurves(rows, all, x, y)
	return c
}

// completionChart shows the share that has arrived within each latency. It stops short of 100% by what was lost.
func completionChart(rows []*caseRow) chart {
	all := curves(rows, func(c *result.Case) (points []point) {
		at, samples := result.Percentiles(c.Runs...)
		expected := samples + max(c.Lost, 0)
		for i := 1; i <= curvePoints && samples > 0; i++ {
			percentile := 100 * float64(i) / curvePoints
			points = append(points, point{float64(at(percentile)), percentile * float64(samples) / float64(expected)})
		}
		return points
	})
	least, most := extent(all)
	c := chart{Title: "Latency against completion", Unit: "% delivered"}
	ticks, x := logScale(least.x, most.x)
	c.XTicks = ticks
	y := c.scaleY(100)
	c.addCurves(rows, all, x, y)
	return c
}

func latencyOverTime(rows []*caseRow) chart {
	all := curves(rows, func(c *result.Case) (points []point) {
		timeline := c.Typical().Raw.Timeline
		for _, s := range timeline.Slices {
			if p99, ok := s.Percentile(99); ok {
				points = append(points, point{float64(s.Start-timeline.Slices[0].Start) / 1e6, float64(p99)})
			}
		}
		return points
	})
	least, most := extent(all)
	c := chart{Title: "Latency over time", Unit: "p99 by due time, in the median run"}
	x := c.secondsX(most.x)
	y := c.logY(least.y, most.y)
	c.addCurves(rows, all, x, y)
	return c
}

func throughputOverTime(rows []*caseRow) chart {
	all := curves(rows, throughputPoints)
	_, most := extent(all)
	c := chart{Title: "Throughput", Unit: "messages/s by arrival, in the median run"}
	x := c.secondsX(most.x)
	y := c.scaleY(most.y)
	c.addCurves(rows, all, x, y)
	return c
}

func throughputPoints(c *result.Case) []point {
	raw := c.Typical().Raw
	width := raw.Timeline.SliceMicros
	if len(raw.Timeline.Slices) == 0 || raw.To-raw.From <= 0 {
		return nil
	}
	joined := slicesPerBin(width, raw.To-raw.From)
	binWidth := joined * width
	// Under a backlog, the warm-up's last message arrives long after the first measured one was due.
	start := max(raw.Timeline.Slices[0].Start, raw.From-raw.From%width)
	// The first slice is only part full, and bins that began just there would cut bursts in two.
	first := start + (1+joined/2)*width
	arrived := map[int64]int64{}
	for _, s := range raw.Timeline.Slices {
		if s.Start >= first {
			arrived[(s.Start-first)/binWidth] += s.Arrived
		}
	}
	var points []point
	seconds := float64(binWidth) / 1e6
	for bin := range min((raw.To-first)/binWidth, 2*curvePoints) {
		points = append(points, point{(float64(bin) + 0.5) * seconds, float64(arrived[bin]) / seconds})
	}
	return points
}

// slicesPerBin returns how many slices of a width to join, for a run of some span. It prefers bins of whole seconds,
// since sensors that report together would otherwise draw a saw.
func slicesPerBin(width, span int64) int64 {
	least := max(1, min(1e6, span/4)/width, span/width/curvePoints)
	for n := least; n <= 5*least && n*width <= span/4; n++ {
		if n*width%1e6 == 0 {
			return n
		}
	}
	return least
}
