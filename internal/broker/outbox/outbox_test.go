package outbox

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/replay"
)

// fakeLink refuses message 9. If brittle, it breaks at its fifth, with the two before unanswered.
type fakeLink struct {
	written *[]int64
	brittle bool
}

func (*fakeLink) Close() {}

func (l *fakeLink) Write(_ context.Context, m *replay.Message) (Answer, error) {
	switch {
	case l.brittle && m.Number == 4:
		synctest.Wait()
		l.brittle = false
		return nil, errors.New("broken")
	case m.Number == 9:
		return nil, Refusef("refused")
	}
	*l.written = append(*l.written, m.Number)
	return func(ctx context.Context) error {
		if l.brittle && m.Number >= 2 {
			<-ctx.Done()
			return ctx.Err()
		}
		return nil
	}, nil
}

func TestWhatIsUnansweredGoesAgainInOrder(t *testing.T) {
	for resumes, want := range map[bool]string{false: "[0 1 2 3 2 3 4 5 6 7 8]", true: "[0 1 2 3 4 5 6 7 8]"} {
		synctest.Test(t, func(t *testing.T) {
			var written []int64
			outcomes, breaks := make(chan error, 10), 0
			first := &fakeLink{&written, true}
			dial := func(context.Context) (Link, bool, error) { return &fakeLink{&written, false}, resumes, nil }
			o := Start(broker.Endpoint{}, first, dial, func(error) { breaks++ })
			defer o.Close()
			for n := range int64(10) {
				o.Send([]replay.Message{{Number: n}}, func(_ int, err error) { outcomes <- err })
			}
			for n := range 10 {
				if err := <-outcomes; (err != nil) != (n == 9) {
					t.Errorf("message %d: %v", n, err)
				}
			}
			if got := fmt.Sprint(written); got != want || breaks != 1 {
				t.Errorf("wrote %s over %d breaks, want %s", got, breaks, want)
			}
		})
	}
}

func TestTheLastCauseIsKeptUntilTheBrokerAnswers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var written []int64
		var told error
		attempts := []error{errors.New("nobody listens"), errors.New("wrong password"), nil}
		dial := func(context.Context) (Link, bool, error) {
			err := attempts[0]
			attempts = attempts[1:]
			return &fakeLink{&written, false}, false, err
		}
		o := Start(broker.Endpoint{}, &fakeLink{&written, true}, dial, func(cause error) { told = cause })
		defer o.Close()
		o.Send([]replay.Message{{Number: 4}}, func(int, error) {})
		time.Sleep(broker.ReconnectPause / 2)
		for _, want := range []string{"broke (broken)", "nobody listens", "wrong password", "<nil>"} {
			if got := fmt.Sprint(o.LastError()); !strings.Contains(got, want) {
				t.Errorf("the last error is %q, want %q", got, want)
			}
			time.Sleep(broker.ReconnectPause)
		}
		if fmt.Sprint(told) != "broken" {
			t.Errorf("the break was put down to %v", told)
		}
	})
}

// fullQueue takes messages while it has room, and answers each only after a moment.
type fullQueue struct {
	mu            sync.Mutex
	stored        []int64
	room, writing int
	mostAtOnce    int
}

func (*fullQueue) Close() {}

func (q *fullQueue) Write(_ context.Context, m *replay.Message) (Answer, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.writing++
	q.mostAtOnce = max(q.mostAtOnce, q.writing)
	outcome := Busyf("full")
	if q.room > 0 {
		q.room--
		q.stored = append(q.stored, m.Number)
		outcome = nil
	}
	return func(context.Context) error {
		time.Sleep(time.Millisecond)
		q.mu.Lock()
		defer q.mu.Unlock()
		q.writing--
		return outcome
	}, nil
}

// drain makes room, and returns the most messages that were unanswered at once since it last did.
func (q *fullQueue) drain(room int) (mostAtOnce int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	mostAtOnce, q.mostAtOnce, q.room = q.mostAtOnce, 0, room
	return mostAtOnce
}

func TestABusyBrokerGetsEachMessageOnceAndInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue := &fullQueue{room: 3}
		o := Start(broker.Endpoint{}, queue, nil, nil)
		defer o.Close()
		var want []int64
		send := func(count int) {
			for range count {
				want = append(want, int64(len(want)))
				o.Send([]replay.Message{{Number: want[len(want)-1]}}, func(int, error) {})
			}
			time.Sleep(time.Second)
		}
		send(10)
		if o.Pending() != 7 || fmt.Sprint(o.LastError()) != "full" || o.Failures() < 7 {
			t.Errorf("%d are pending after %d failures, for %v", o.Pending(), o.Failures(), o.LastError())
		}
		queue.drain(3)
		send(10)
		whileBusy := queue.drain(100)
		time.Sleep(2 * calmTime)
		send(10)
		if afterwards := queue.drain(0); whileBusy != 1 || afterwards < 2 {
			t.Errorf("%d were sent at once while it was busy, and %d afterwards", whileBusy, afterwards)
		}
		if !slices.Equal(queue.stored, want) || o.Pending() != 0 || o.LastError() != nil {
			t.Errorf("it has %v", queue.stored)
		}
	})
}
