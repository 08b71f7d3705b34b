//go:build unix

package e2e

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/internal/sensing/truth"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

func timed(b *testing.B, name string, c command, args ...string) contender {
	return contender{name, func() readings { return readings{"s": c.start(b, args...).exits(b, 0).took.Seconds()} }}
}

func timedSUMO(b *testing.B, name string, sc scenario, more ...string) contender {
	return timed(b, name, wheel.program(b, "sumo"), append([]string{"-c", sc.config, "--no-step-log"}, more...)...)
}

// raceCapture times a capture, and one with a new seed from its dataset, beside SUMO alone and any other peers.
func raceCapture(b *testing.B, sc scenario, peers ...contender) {
	program, captured := wheel.tracekit(b), output(b)
	peers = append(peers, timedSUMO(b, "sumo", sc))
	o := race(b, append([]contender{
		timed(b, "capture", program, append([]string{"capture"}, sc.args("-o", captured, "--force")...)...),
		timed(b, "from", program, "capture", "--from", captured, "--seed", "2", "-o", output(b), "--force"),
	}, peers...)...)
	for _, peer := range peers {
		b.ReportMetric(o.ratio("capture", peer.name, "s"), "capture/"+peer.name)
	}
	b.ReportMetric(o.ratio("sumo", "from", "s"), "sumo/from")
}

// BenchmarkCapture takes the rush hour's first quarter.
func BenchmarkCapture(b *testing.B) {
	sc := m50(b, "high")
	edit(b, sc.config, `<end value="36000"/>`, `<end value="33300"/>`)
	// SUMO's own output is asked for the same: latitude and longitude, once a second.
	fcd := func(format string) contender {
		return timedSUMO(b, format, sc,
			"--fcd-output", filepath.Join(sc.dir, "fcd."+format), "--fcd-output.geo", "--device.fcd.period", "1")
	}
	raceCapture(b, sc, fcd("xml"), fcd("parquet"))
}

func BenchmarkHour(b *testing.B) { raceCapture(b, m50(b, "high")) }

// BenchmarkOverhead compares a capture's CPU time, with SUMO's, to that of SUMO alone. Both run at once on one core.
func BenchmarkOverhead(b *testing.B) {
	need(b, "taskset")
	sc := m50(b, "high")
	pinned := func(c command, args ...string) *process {
		args = append([]string{"-c", "0", c.program}, args...)
		c.program = "taskset"
		return c.start(b, args...)
	}
	race(b, contender{"capture", func() readings {
		captured := pinned(wheel.tracekit(b), append([]string{"capture"}, sc.args("-o", output(b), "--end", "33300")...)...)
		alone := pinned(wheel.program(b, "sumo"), "-c", sc.config, "--no-step-log", "--end", "33300")
		return readings{"cpu-ratio": captured.exits(b, 0).cpu().Seconds() / alone.exits(b, 0).cpu().Seconds()}
	}})
}

// repeated returns the rush hour's last quarter some times over, with new vehicles each time.
func repeated(b *testing.B, times int) string {
	dataset := must(datasets.Open(rushHour(b)))
	return once(b, fmt.Sprint("repeated-", times), func(path string) {
		m := *dataset.Manifest()
		m.MoreTruth = nil // Only the vehicles and the passages are repeated.
		span := frame.Span{Date: m.Date, End: m.End.Sub(m.Date), Period: m.Period()}
		span.Begin = span.End - m.End.Sub(m.Begin)/4
		m.Begin = m.Date.Add(span.Begin)
		w := must(datasets.Create(path+".truth", datasets.CreateOptions{Describe: func() schema.Manifest { return m }}))
		for lap := range times {
			for f, err := range truth.Frames(b.Context(), dataset, span, nil) {
				check(b, err)
				now := f.Time.Add(time.Duration(lap) * (span.End - span.Begin))
				for batch, id := range map[*table.Batch]int{
					f.Vehicles: table.VehicleID, f.Passages: table.PassageVehicle,
				} {
					renamed, old := batch.Slice(0, batch.Len()), batch.Column(id)
					renamed.SetTimes(slices.Repeat([]int64{now.UnixMilli()}, batch.Len()))
					*renamed.Column(id) = table.Column{Type: table.Type{Kind: table.Text}}
					for row := range batch.Len() {
						renamed.Column(id).AddText(fmt.Sprint(lap, ".", old.Text(row)))
					}
					check(b, w.Write((*schema.Batch)(renamed)))
				}
				check(b, w.Advance(now))
			}
		}
		must(w.Close(true))
		tracekit(b).ok(b, "capture", "--from", path+".truth", "-o", path)
		check(b, os.RemoveAll(path+".truth"))
	})
}

// BenchmarkSeek times from the start of the process to its first message.
func BenchmarkSeek(b *testing.B) {
	dataset := repeated(b, 10)
	m := manifest(b, dataset)
	first := func(name string, begin time.Time) contender {
		return contender{name, func() readings {
			cmd := exec.CommandContext(b.Context(), binary(b),
				"replay", dataset, "--rate", "max", "--begin", begin.Sub(m.Date).String())
			messages, began := must(cmd.StdoutPipe()), time.Now()
			check(b, cmd.Start())
			must(bufio.NewReader(messages).ReadString('\n'))
			took := time.Since(began)
			_ = cmd.Process.Kill()
			_ = cmd.Wait()
			return readings{"ms": took.Seconds() * 1000}
		}}
	}
	o := race(b, first("end", m.End.Add(-time.Minute)), first("start", m.Begin))
	b.ReportMetric(o.ratio("end", "start", "ms"), "time-ratio")
}

// peak watches the process itself, since the figure at its exit would take in SUMO.
func (p *process) peak(b *testing.B) readings {
	var kilobytes float64
	for {
		kilobytes = max(kilobytes, procField(p.cmd.Process.Pid, "status", "VmHWM:", 0))
		select {
		case <-p.done:
			p.exits(b, 0)
			return readings{"MB": kilobytes * 1024 / 1e6}
		case <-time.After(10 * time.Millisecond):
		}
	}
}

func BenchmarkMemory(b *testing.B) {
	onDataset := func(args func(b *testing.B, dataset string) []string) func(*testing.B, int) []string {
		return func(b *testing.B, times int) []string { return args(b, repeated(b, times)) }
	}
	for _, row := range []struct {
		name string
		args func(b *testing.B, times int) []string
	}{
		{"capture", func(b *testing.B, times int) []string {
			// This is the built-in motorway, since ten rush hours take half an hour.
			sc := builtIn(b)
			routes := filepath.Join(sc.dir, "motorway.rou.xml")
			edit(b, routes, `end="600"`, `end="36000"`)
			edit(b, routes, `probability="0.42"`, `probability="0.1"`) // or the queue would grow for ever
			return append([]string{"capture"}, sc.args("-o", output(b), "--end", fmt.Sprint(1200*times))...)
		}},
		{"from", onDataset(func(b *testing.B, d string) []string {
			return []string{"capture", "--from", d, "-o", output(b)}
		})},
		{"replay", func(b *testing.B, times int) []string {
			// This is the whole hour, since a quarter is over before the heap has settled.
			return kafkaCluster(b, "1").replayArgs(rushHour(b), newPrefix(),
				"--compression", "lz4", "--loop", fmt.Sprint(times))
		}},
		{"verify", onDataset(func(_ *testing.B, d string) []string { return []string{"verify", d} })},
		{"report", onDataset(func(b *testing.B, d string) []string { return []string{"report", d, "-o", output(b)} })},
	} {
		b.Run(row.name, func(b *testing.B) {
			at := func(name string, times int) contender {
				return contender{name, func() readings {
					return wheel.tracekit(b).start(b, row.args(b, times)...).peak(b)
				}}
			}
			b.ReportMetric(race(b, at("tenfold", 10), at("once", 1)).ratio("tenfold", "once", "MB"), "growth")
		})
	}
}

// BenchmarkSize compares the files with the messages' values.
func BenchmarkSize(b *testing.B) {
	dataset, onDisk, asJSON := output(b), 0.0, 0.0
	// The capture that is kept may be an older tracekit's, so it is written again.
	tracekit(b).ok(b, "capture", "--from", rushHour(b), "--no-truth", "-o", dataset)
	for _, part := range must(filepath.Glob(filepath.Join(dataset, "probes", "*"))) {
		onDisk += float64(must(os.Stat(part)).Size())
	}
	probes := expected(b, dataset, "--only", "probes")
	for _, messages := range probes {
		for _, message := range messages {
			asJSON += float64(len(message) - strings.IndexByte(message, '\t') - 1)
		}
	}
	for unit, value := range map[string]float64{
		"ns/op":         0,
		"parquet-B/row": onDisk / float64(probes.count()),
		"json-B/row":    asJSON / float64(probes.count()),
		"size-ratio":    onDisk / asJSON,
	} {
		b.ReportMetric(value, unit)
	}
}
