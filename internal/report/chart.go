package report

import (
	"fmt"
	"iter"
	"math"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/schema"
)

const day = 24 * time.Hour

// palette is Okabe and Ito's, which the colour-blind can tell apart.
var palette = []string{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#444444", "#8c6d31"}

// full is the width and the height of every plot. Since places are percentages, the browser can stretch a plot to
// any screen or paper while its text keeps its size.
const full = 100.0

// chart is a drawing, with y down from the top of the plot.
type chart struct {
	Title, Unit    string
	XTicks, YTicks []tick
	Lines          []line
	Bars           string
	Note           string
}

type tick struct {
	At    float64
	Label string
}

// line is a curve. Label is what the map calls its sensor, and Faults is a path over the times when that failed.
type line struct{ Label, Name, Colour, Path, Faults string }

// dotted reports whether a line has only lone points, which need a wider pen to be seen.
func dotted(l line) bool { return !strings.Contains(l.Path, "L") }

// crowded reports whether a narrow axis has room for only every other label.
func crowded(ticks []tick) bool {
	const narrowAxis, perCharacter, gap = 250, 6.2, 6 // These are in pixels.
	for i := 1; i < len(ticks); i++ {
		characters := utf8.RuneCountInString(ticks[i-1].Label + ticks[i].Label)
		if (ticks[i].At-ticks[i-1].At)/full*narrowAxis < float64(characters)/2*perCharacter+gap {
			return true
		}
	}
	return false
}

// path returns an SVG path through the points, with a gap wherever y is not a number.
func path(points []point) string {
	var b strings.Builder
	command := 'M'
	for _, p := range points {
		if math.IsNaN(p.y) {
			command = 'M'
			continue
		}
		fmt.Fprintf(&b, "%c%.2f %.2f", command, p.x, p.y)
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
		c.YTicks = append(c.YTicks, tick{full * (1 - i/steps), label})
	}
	return func(value float64) float64 { return full * (1 - value/(steps*step)) }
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

// timeAxis returns the ticks of the dataset's time.
func (ms *measurements) timeAxis() (ticks []tick) {
	for t, label := range timeTicks(ms.manifest, ms.span) {
		ticks = append(ticks, tick{ms.timeX(t), label})
	}
	return ticks
}

// timeX places a time since the begin.
func (ms *measurements) timeX(t time.Duration) float64 {
	return full * float64(min(max(t, 0), ms.span)) / float64(max(ms.span, 1))
}

// timeChart gives some lines their paths. value gets a line's index, a bin and the bin's length in seconds.
func (ms *measurements) timeChart(
	title, unit string, lines []line, value func(curve, bin int, seconds float64) float64,
) chart {
	c := chart{Title: title, Unit: unit, XTicks: ms.timeAxis(), Lines: lines}
	curves := make([][]point, len(lines))
	most := 0.0
	for curve := range lines {
		for bin := range timeBins {
			from := time.Duration(bin) * ms.binWidth
			if from >= ms.span {
				break
			}
			length := min(ms.binWidth, ms.span-from)
			y := value(curve, bin, length.Seconds())
			curves[curve] = append(curves[curve], point{ms.timeX(from + length/2), y})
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
		c.Lines[curve].Colour = palette[curve%len(palette)]
		c.Lines[curve].Path = path(points)
	}
	return c
}
