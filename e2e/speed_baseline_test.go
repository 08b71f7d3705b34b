//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// BenchmarkBaseline runs this build by turns with the program that TRACEKIT_BENCH_BASELINE names, such as the last release.
// Each figure is also given as a ratio of this build's to the baseline's.
func BenchmarkBaseline(b *testing.B) {
	other := os.Getenv("TRACEKIT_BENCH_BASELINE")
	if other == "" {
		b.Skip("needs another build of tracekit: set TRACEKIT_BENCH_BASELINE to its path")
	}
	compare := func(name string, run func(b *testing.B) readings) {
		b.Run(name, func(b *testing.B) {
			run(b) // This warms up the caches and the broker's compiler.
			o := race(b,
				contender{"this", func() readings { return run(b) }},
				contender{"baseline", func() readings {
					baseline = other
					defer func() { baseline = "" }()
					return run(b)
				}})
			for unit := range o["this"][0] {
				b.ReportMetric(o.ratio("this", "baseline", unit), unit+"-ratio")
			}
		})
	}
	timed := func(name string, args ...string) {
		compare(name, func(b *testing.B) readings {
			args := args
			if args[0] == "capture" { // An earlier build would not replace a folder with tables that it does not know.
				args = slices.Concat(args, []string{"-o", output(b)})
			}
			p := wheel.tracekit(b).start(b, args...).exits(b, 0)
			return readings{"s": p.took.Seconds(), "cpu-s": p.cpu().Seconds()}
		})
	}

	a := newArena(b)
	for _, flag := range []string{"compression none", "compression lz4", "compression zstd", "path records"} {
		args := strings.Fields("--" + flag)
		compare("send-"+args[1], func(b *testing.B) readings { return a.tracekit(b, args...) })
	}
	prefix, _ := a.storeRun(b)
	compare("read", func(b *testing.B) readings { return a.measure(b, prefix) })
	compare("twin", twinBenchmark(b))

	timed("capture", append([]string{"capture"}, m50(b, "high").args("--end", "09:10")...)...)
	timed("from", "capture", "--from", a.dataset, "--end", "09:20", "--seed", "2")
	timed("verify", "verify", a.dataset)
	timed("faults", "replay", a.dataset, "--dry-run", "--spread", "--delay", "--late", "1%:30s")
	timed("avro", "replay", a.dataset, "--dry-run", "--loop", "3", "--format", "avro")
}

// BenchmarkCaptureCPU runs this build and the baseline at once on one core, so that both meet the same machine.
// Their CPU times, with SUMO's, then repeat to about 1%, where wall times vary by a third.
func BenchmarkCaptureCPU(b *testing.B) {
	other := os.Getenv("TRACEKIT_BENCH_BASELINE")
	if other == "" {
		b.Skip("needs another build of tracekit: set TRACEKIT_BENCH_BASELINE to its path")
	}
	need(b, "taskset")
	compare := func(name string, args func(*testing.B) []string) {
		b.Run(name, func(b *testing.B) {
			pinned := wheel.tracekit(b)
			pinned.program = "taskset"
			var ratios []float64
			for range rounds() {
				start := func(program string) *process {
					return pinned.start(b, append([]string{"-c", "0", program, "capture", "-o", output(b)}, args(b)...)...)
				}
				this, released := start(binary(b)), start(other)
				ratios = append(ratios, this.exits(b, 0).cpu().Seconds()/released.exits(b, 0).cpu().Seconds())
			}
			fmt.Printf("    %s: %.4g\n", name, ratios)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(ratios), "cpu-ratio")
		})
	}
	compare("rush", func(b *testing.B) []string { return m50(b, "high").args("--end", "09:10") })
	compare("night", func(b *testing.B) []string { return m50(b, "low").args() })
	compare("bologna", func(b *testing.B) []string {
		return []string{filepath.Join(realScenario(b, "bologna"), "run.sumocfg"), "--end", "30m"}
	})
}
