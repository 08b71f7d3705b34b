package report

import (
	"fmt"
	"iter"
	"math"
	"strings"
	"time"

	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/schema"
)

const day = 24 * time.Hour

// palette is Okabe and Ito's, which the colour-blind can tell apart.
var palette = []string{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#444444", "#8c6d31"}

// chart is a drawing in its own units, with y down from the top of the plot.
type chart struct {
	Title, Unit   string
	Width, Height float64
	XTicks        []tick
	YTicks        []tick
	Lines         []line
	Bars          string
}

type tick struct {
	At    float64
	Label string
}

type line struct{ Name, Colour, Path string }

type point struct{ x, y float64 }

// path returns an SVG path through the points, with a gap wherever y is not a number.
func path(points []point) string {
	var b strings.Builder
	command := 'M'
	for _, p := range points {
		if math.IsNaN(p.y) {
			command = 'M'
			continue
		}
		fmt.Fprintf(&b, "%c%.1f %.1f", command, p.x, p.y)
		if command == 'M' {
			b.WriteString("h0") // With this, a lone point shows as a dot.
		}
		command = 'L'
	}
	return b.String()
}

// niceStep rounds up to 1, 2 or 5 times a power of ten.
func niceStep(least float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(least)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= least {
			return factor * power
		}
	}
	return 10 * power
}

// scaleY sets the ticks from zero to past a value, and returns the function that places one.
func (c *chart) scaleY(most float64) func(float64) float64 {
	step := niceStep(max(most, 0.01) / 6)
	steps := max(1, math.Ceil(most/step))
	for i := 0.0; i <= steps; i++ {
		label := fmt.Sprintf("%.3g", i*step)
		if step >= 1 {
			label = words.Number(int64(i * step))
		}
		c.YTicks = append(c.YTicks, tick{c.Height * (1 - i/steps), label})
	}
	return func(value float64) float64 { return c.Height * (1 - value/(steps*step)) }
}

// timeStep returns the shortest round time between ticks that gives a span about six of them or fewer.
func timeStep(span time.Duration) time.Duration {
	for _, seconds := range []int{1, 5, 10, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200} {
		if step := time.Duration(seconds) * time.Second; span/step <= 6 {
			return step
		}
	}
	return (span / 6).Truncate(day) + day
}

// timeTicks yields round times within a span, as times since the begin and as labels.
func timeTicks(m *schema.Manifest, span time.Duration) iter.Seq2[time.Duration, string] {
	step := timeStep(span)
	begin := m.Begin.Sub(m.Date)
	if m.IsReal() {
		begin = m.Begin.Sub(time.Unix(0, 0))
	}
	label := func(t time.Duration) string {
		switch date := time.Unix(0, 0).UTC().Add(t); {
		case m.IsReal() && t%day == 0:
			return date.Format("2 Jan 2006")
		case m.IsReal():
			t %= day
		}
		if step >= time.Minute {
			return strings.TrimSuffix(simtime.Format(t), ":00")
		}
		return simtime.Format(t)
	}
	return func(yield func(time.Duration, string) bool) {
		for t := (begin + step - 1).Truncate(step); t <= begin+span && t >= begin; t += step {
			if !yield(t-begin, label(t)) {
				return
			}
		}
	}
}

// timeChart draws some named curves. value gets a curve, a bin and the bin's length in seconds.
func (ms *measurements) timeChart(
	title, unit string, width float64, names []string, value func(curve, bin int, seconds float64) float64,
) chart {
	c := chart{Title: title, Unit: unit, Width: width, Height: 170}
	span := ms.span
	x := func(t time.Duration) float64 { return c.Width * float64(t) / float64(span) }
	for t, label := range timeTicks(ms.manifest, span) {
		c.XTicks = append(c.XTicks, tick{x(t), label})
	}

	curves := make([][]point, len(names))
	most := 0.0
	for curve := range names {
		for bin := range timeBins {
			from := time.Duration(bin) * ms.binWidth
			if from >= span {
				break
			}
			length := min(ms.binWidth, span-from)
			y := value(curve, bin, length.Seconds())
			curves[curve] = append(curves[curve], point{x(from + length/2), y})
			if y > most { // The built-in max would take over a y that is not a number.
				most = y
			}
		}
	}
	y := c.scaleY(most)
	for curve, points := range curves {
		for i := range points {
			points[i].y = y(points[i].y)
		}
		c.Lines = append(c.Lines, line{names[curve], palette[curve%len(palette)], path(points)})
	}
	return c
}

// errorChart draws a histogram, and over it the shares that the model expects.
func errorChart(title, unit string, h *histogram, bound float64) chart {
	c := chart{Title: title, Unit: "% of readings; error in " + unit, Width: 250, Height: 110}
	model := func(float64) float64 { return 100.0 / errorBins } // Errors are uniform.
	if h.least == 0 {
		model = func(at float64) float64 { return 200.0 / errorBins * at } // A disc has more area further out.
	}
	most := model(1)
	for _, count := range h.bins {
		most = max(most, 100*count/h.count)
	}
	y := c.scaleY(1.1 * most)
	width := c.Width / errorBins
	for bin, count := range h.bins {
		left, top := float64(bin)*width+0.5, y(100*count/h.count)
		c.Bars += fmt.Sprintf("M%.1f %.1fV%.1fh%.1fV%.1fZ", left, c.Height, top, width-1, c.Height)
	}
	c.Lines = []line{{Colour: palette[1], Path: path([]point{{0, y(model(0))}, {c.Width, y(model(1))}})}}
	for _, at := range []float64{0, 0.25, 0.5, 0.75, 1} {
		c.XTicks = append(c.XTicks, tick{at * c.Width, fmt.Sprintf("%.3g", bound*(h.least+at*(1-h.least)))})
	}
	return c
}
