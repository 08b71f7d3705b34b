package bench

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/tracekit/tracekit/internal/base/words"
)

// overdue is how late more than 1% of the messages may not be through tracekit's own doing.
const overdue = 100 * time.Millisecond

// pace tells a broker that holds the sender back from a sender that is too slow.
type pace struct {
	unlimited bool // nothing is ever due
	lateness  recorder

	mu           sync.Mutex
	began        time.Time
	usage        usage
	waitingSince time.Time // zero while sending
	waited       time.Duration
	// excused is the part of the present lateness that came of waiting for the broker.
	excused       time.Duration
	late, ownLate int64
}

// wait notes that the sender waits for the broker until a context ends.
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
		p.began, p.usage = now, readUsage()
	}
	if !p.waitingSince.IsZero() {
		wait := max(0, now.Sub(p.waitingSince))
		p.waited, p.excused, p.waitingSince = p.waited+wait, p.excused+wait, time.Time{}
	}
	p.excused = min(p.excused, max(0, now.Sub(due)))
}

func (p *pace) note(late time.Duration, messages int) {
	p.lateness.add(late.Microseconds(), int64(messages))
	if late > overdue {
		p.late += int64(messages)
	}
	if late-p.excused > overdue {
		p.ownLate += int64(messages)
	}
}

// verdict returns why the figures are not the broker's, if they are not.
func (p *pace) verdict(err error) (reasons []string) {
	if p.began.IsZero() {
		return nil
	}
	now := time.Now()
	p.resume(now, now)
	elapsed, sent := now.Sub(p.began), float64(p.lateness.TotalCount())
	waiting, behind := p.waited.Seconds()/elapsed.Seconds(), float64(p.late) > sent/100
	const remedy = "lower the rate, or send from several hosts with replay --stamp --shard"
	switch cores, starved := readUsage().since(p.usage, elapsed); {
	case float64(p.ownLate) > sent/100 && waiting < 0.5:
		reasons = append(reasons, fmt.Sprintf("tracekit held the rate back: %s of the messages left over %s late, and not for want of acknowledgements; %s",
			words.Percent(float64(p.ownLate)/sent), overdue, remedy))
	case p.unlimited && waiting < 0.1:
		reasons = append(reasons, fmt.Sprintf("tracekit held the rate back: it waited for the broker only %.0f%% of the time, so the broker can take more", 100*waiting))
	case (p.unlimited || behind) && starved:
		reasons = append(reasons, fmt.Sprintf("tracekit held the rate back: it used %.1f cores and had no more, so the broker may take more", cores))
	}
	if err != nil && !errors.Is(err, context.Canceled) {
		reasons = append(reasons, "the run broke off: "+err.Error())
	}
	return reasons
}
