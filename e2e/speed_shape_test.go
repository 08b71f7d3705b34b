//go:build unix

package e2e

import "testing"

// BenchmarkShape compares the bytes a second that reach the broker's log under each example shape with plain JSON's.
// The target is a ratio of 0.8 or more.
func BenchmarkShape(b *testing.B) {
	a := newArena(b)
	sender := func(name string, flags ...string) contender {
		return contender{name, func() readings {
			r := a.tracekit(b, flags...)
			r["MB/s"] = r["kmsg/s"] * r["B/msg"] / 1000
			return r
		}}
	}
	a.tracekit(b) // The broker's compiler warms up.
	o := race(b,
		sender("plain"),
		sender("geojson", "--shape", exampleShape("geojson")),
		sender("fiware", "--shape", exampleShape("fiware-vehicle")))
	b.ReportMetric(min(o.ratio("geojson", "plain", "MB/s"), o.ratio("fiware", "plain", "MB/s")), "bytes-ratio")
}
