package twin

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/replay"
)

// heldPublisher leaves it to the test to settle what was sent.
type heldPublisher struct {
	broker.Publisher
	settle func(int, error)
	cause  error
}

func (p *heldPublisher) Send(_ []replay.Message, settle func(int, error)) { p.settle = settle }

func (p *heldPublisher) LastError() error { return p.cause }

func sendTwo(p *heldPublisher) *output {
	o := &output{publisher: p, partitions: []int{1, 1}}
	o.add(toEvents, "a", Event{})
	o.add(toEvents, "b", Event{})
	o.send()
	return o
}

func TestARefusedEventIsNeverTakenForDelivered(t *testing.T) {
	publisher, refusal := new(heldPublisher), errors.New("refused")
	o := sendTwo(publisher)
	publisher.settle(2, refusal)
	if err := o.await(0); !errors.Is(err, refusal) {
		t.Errorf("waiting gave %v", err)
	}
}

func TestATimeoutOfEventsNamesItsCause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		publisher := &heldPublisher{cause: errors.New("too few replicas")}
		began := time.Now()
		err := sendTwo(publisher).await(0)
		if !errors.Is(err, publisher.cause) || time.Since(began).Round(time.Second) != replay.DefaultTimeout {
			t.Errorf("after %s: %v", time.Since(began), err)
		}
	})
}

func TestAFewStuckEventsEndTheRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		publisher := &heldPublisher{cause: errors.New("too few replicas")}
		r := &runner{twin: newBench(t).Twin, output: sendTwo(publisher)}
		var warnings []string
		r.config = Config{Areas: r.twin.settings.Areas, Progress: func(Status) {}}
		r.config.Warn = func(text string) { warnings = append(warnings, text) }
		time.Sleep(maxDelay)
		publisher.settle(1, nil)
		for range 2 {
			time.Sleep(maxDelay / 2)
			if err := r.tick(time.Now(), false); err != nil {
				t.Fatalf("though the broker may be restarting: %v", err)
			}
		}
		if len(warnings) != 1 || !strings.Contains(warnings[0], "too few replicas") {
			t.Errorf("it warned %q", warnings)
		}
		time.Sleep(time.Second)
		if err := r.tick(time.Now(), false); !errors.Is(err, publisher.cause) {
			t.Errorf("the tick gave %v", err)
		}
	})
}
