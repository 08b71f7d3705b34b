//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// BenchmarkRecord records two laps of the rush hour's probes, beside kcat writing the same fields to a file.
func BenchmarkRecord(b *testing.B) {
	a := newArena(b)
	prefix, topic := a.newTopic(b)
	tracekit(b).ok(b, a.replayArgs(a.dataset, prefix, a.options...)...)
	read := func(p *process, messages func() int) readings {
		p.exits(b, 0)
		if got := messages(); got != a.messages {
			b.Fatalf("%v has %d of %d messages", p.cmd.Args, got, a.messages)
		}
		return readings{
			"kmsg/s": float64(a.messages) / p.took.Seconds() / 1000,
			"µs/msg": p.cpu().Seconds() * 1e6 / float64(a.messages),
		}
	}
	byKcat := func(settings string) func() readings {
		return func() readings {
			file := filepath.Join(b.TempDir(), "topic.txt")
			defer os.Remove(file)
			line := `exec kcat -C -b "$1" -t "$2" -e -q -f '%p %o %T %k %h %s\n' ` + settings + ` >"$3"`
			p := command{program: "sh"}.start(b, "-c", line, "sh", a.brokers, topic, file)
			return read(p, func() int { return strings.Count(readFile(b, file), "\n") })
		}
	}
	o := race(b,
		contender{"record", func() readings {
			dir := output(b)
			defer os.RemoveAll(dir)
			p := tracekit(b).start(b, "record", "--from", a.brokers, "--topic", topic, "--from-start", "--until", "now", "-o", dir)
			return read(p, func() int { return int(recorded(b, dir).Messages()) })
		}},
		contender{"kcat", byKcat("")},
		// By default kcat pauses for a second whenever 100,000 messages wait.
		contender{"tuned", byKcat("-X fetch.wait.max.ms=10 -X queued.min.messages=10000000 -X queued.max.messages.kbytes=2097151")},
	)
	b.ReportMetric(o.ratio("record", "kcat", "kmsg/s"), "record/kcat")
	b.ReportMetric(o.ratio("record", "tuned", "kmsg/s"), "record/tuned")
}
