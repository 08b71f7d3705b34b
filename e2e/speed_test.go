//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// rounds is five, unless TRACEKIT_BENCH_ROUNDS asks for a quicker look.
func rounds() int {
	if n, _ := strconv.Atoi(os.Getenv("TRACEKIT_BENCH_ROUNDS")); n > 0 {
		return n
	}
	return 5
}

// readings are one run's figures, by unit.
type readings map[string]float64

type contender struct {
	name string
	run  func() readings
}

// outcome has each contender's readings, round by round.
type outcome map[string][]readings

// race runs the contenders by turns, forwards and then backwards, so that all meet the same machine.
// It reports their medians.
func race(b *testing.B, contenders ...contender) outcome {
	o, order := outcome{}, slices.Clone(contenders)
	for range rounds() {
		for _, c := range order {
			o[c.name] = append(o[c.name], c.run())
		}
		slices.Reverse(order)
	}
	b.ReportMetric(0, "ns/op")
	for _, c := range contenders {
		for unit := range o[c.name][0] {
			values := o.values(c.name, unit)
			b.ReportMetric(median(values), c.name+"-"+unit)
			fmt.Printf("    %s %s: %.4g\n", c.name, unit, values) // the testing package would cut its log short
		}
	}
	return o
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func (o outcome) values(name, unit string) (values []float64) {
	for _, r := range o[name] {
		values = append(values, r[unit])
	}
	return values
}

// ratio is the median of the rounds' own.
func (o outcome) ratio(name, to, unit string) float64 {
	var ratios []float64
	for i, r := range o[name] {
		ratios = append(ratios, r[unit]/o[to][i][unit])
	}
	return median(ratios)
}

func (p *process) cpu() time.Duration {
	return p.cmd.ProcessState.UserTime() + p.cmd.ProcessState.SystemTime()
}

// procField returns a number from a running process's file in /proc: the one at some place after a mark.
// It is 0 once the process is gone.
func procField(pid int, file, mark string, place int) float64 {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	_, rest, _ := strings.Cut(string(text), mark)
	if fields := strings.Fields(rest); place < len(fields) {
		return must(strconv.ParseFloat(fields[place], 64))
	}
	return 0
}

// cpuSeconds is for a process that is still running.
func cpuSeconds(pid int) float64 {
	const ticksPerSecond = 100
	return (procField(pid, "stat", ") ", 11) + procField(pid, "stat", ") ", 12)) / ticksPerSecond
}

func rushHour(b *testing.B) string { return capturedHour(b, "high") }

// capturedHour captures an hour of the M50 once and keeps it, since that takes minutes.
func capturedHour(b *testing.B, traffic string) string {
	sc := m50(b, traffic)
	dir := filepath.Join(root, ".tools", "bench", strings.TrimSuffix(filepath.Base(sc.config), ".sumocfg"))
	if !exists(filepath.Join(dir, "manifest.json")) || !manifest(b, dir).Complete {
		wheel.tracekit(b).ok(b, append([]string{"capture"}, sc.args("-o", dir, "--force")...)...)
	}
	return dir
}
