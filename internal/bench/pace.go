package bench

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/bench/result"
)

// A run is invalid if tracekit itself makes more than 1% of the messages later than overdue.
const overdue = 100 * time.Millisecond

// pace watches whether the sender keeps to its schedule and, if not, whether the broker or the sender is to blame.
type pace struct {
	unlimited bool // The rate is max, so there is no schedule.
	lateness  result.Recorder

	mu           sync.Mutex
	began        time.Time
	cpuAtStart   cpuTimes
	waitingSince time.Time // It is zero while sending.
	waited       time.Duration
	// excused is the part of the present lateness that came of waiting for the broker.
	excused time.Duration
	// late counts the overdue messages, and ownLate counts those that are overdue even without what is excused.
	late, ownLate int64
}

// wait notes that the sender has begun to wait for the broker, unless the wait is already over.
func (p *pace) wait(ctx context.Context) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if ctx.Err() == nil && p.waitingSince.IsZero() {
		p.waitingSince = time.Now()
	}
}

// resume notes that the sender goes on, with a message that was due at some time.
func (p *pace) resume(now, due time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.began.IsZero() {
		p.began = now
		p.cpuAtStart = readCPUTimes()
	}
	if !p.waitingSince.IsZero() {
		wait := max(0, now.Sub(p.waitingSince))
		p.waited += wait
		p.excused += wait
		p.waitingSince = time.Time{}
	}
	p.excused = min(p.excused, max(0, now.Sub(due)))
}

// record notes how late some messages have left.
func (p *pace) record(late time.Duration, messages int) {
	p.lateness.Add(late.Microseconds(), int64(messages))
	if late > overdue {
		p.late += int64(messages)
	}
	if late-p.excused > overdue {
		p.ownLate += int64(messages)
	}
}

// finish returns why the figures are not the broker's, if they are not. err is how the replay ended.
func (p *pace) finish(err error) (reasons []string) {
	if p.began.IsZero() {
		return nil
	}
	now := time.Now()
	p.resume(now, now)
	elapsed := now.Sub(p.began)
	sent := float64(p.lateness.Count())
	waiting := p.waited.Seconds() / elapsed.Seconds()
	behind := float64(p.late) > sent/100
	cores, starved := readCPUTimes().since(p.cpuAtStart, elapsed)
	heldBack := func(format string, args ...any) {
		reasons = append(reasons, "tracekit held the rate back: "+fmt.Sprintf(format, args...))
	}
	switch {
	case float64(p.ownLate) > sent/100 && waiting < 0.5:
		heldBack("%s of the messages left over %s late, and not for want of acknowledgements; "+
			"lower the rate, or send from several hosts with replay --stamp --shard",
			words.Percent(float64(p.ownLate)/sent), overdue)
	case p.unlimited && waiting < 0.1:
		heldBack("it waited for the broker only %.0f%% of the time, so the broker can take more", 100*waiting)
	case (p.unlimited || behind) && starved:
		heldBack("it used %.1f cores and had no more, so the broker may take more", cores)
	}
	if err != nil && !errors.Is(err, context.Canceled) {
		reasons = append(reasons, "the run broke off: "+err.Error())
	}
	return reasons
}
