package monitor

import (
	"context"
	"errors"
	"sync"

	"github.com/tracekit/tracekit/replay"
)

var errEnded = errors.New("the replay has ended")

// Steering pauses one replay and changes its rate. Each call returns once the replay has taken the change.
type Steering struct {
	// These say why there can be no pause, and no other rate. Both may be nil.
	noPause, noRate error

	toggles chan struct{}
	rates   chan replay.Rate
	ended   chan struct{}
	// turn is held through each change, since the replay knows a pause only as a toggle.
	turn chan struct{}

	mu     sync.Mutex
	paused bool
	rate   replay.Rate
}

// Steer takes over the pauses and the rate of the replay with some options, whose own Pause goes on working.
// stamped says that the replay's readers are told its rate.
func Steer(o *replay.Options, stamped bool) *Steering {
	s := &Steering{
		toggles: make(chan struct{}), rates: make(chan replay.Rate),
		ended: make(chan struct{}), turn: make(chan struct{}, 1), rate: o.Rate,
	}
	if stamped {
		s.noRate = errors.New("the result of --stamp names one rate: give --rate its steps from the start")
	}
	if !o.StartAt.IsZero() {
		s.noPause = errors.New("--start-at has fixed the clock: leave it out of a replay that is to be steered")
		s.noRate = s.noPause
	}
	go s.follow(o.Pause)
	o.Pause = s.toggles
	o.Rates = s.rates
	return s
}

func (s *Steering) follow(presses <-chan struct{}) {
	for {
		select {
		case <-presses:
			_ = s.setPaused(context.Background(), func(paused bool) bool { return !paused }) // It has only ended.
		case <-s.ended:
			return
		}
	}
}

func (s *Steering) state() (paused bool, rate replay.Rate) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.paused, s.rate
}

// hand sends a value, unless ctx or the replay ends first.
func hand[T any](ctx context.Context, ended <-chan struct{}, to chan<- T, value T) error {
	select {
	case <-ended:
		return errEnded
	default:
	}
	select {
	case to <- value:
		return nil
	case <-ended:
		return errEnded
	case <-ctx.Done():
		return ctx.Err()
	}
}

// setPaused asks a function whether the replay should be paused, given whether it is.
func (s *Steering) setPaused(ctx context.Context, want func(paused bool) bool) error {
	if s.noPause != nil {
		return s.noPause
	}
	if err := hand(ctx, s.ended, s.turn, struct{}{}); err != nil {
		return err
	}
	defer func() { <-s.turn }()
	paused, _ := s.state()
	if want(paused) == paused {
		return nil
	}
	if err := hand(ctx, s.ended, s.toggles, struct{}{}); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.paused = !paused
	return nil
}

func (s *Steering) setRate(ctx context.Context, rate replay.Rate) error {
	if s.noRate != nil {
		return s.noRate
	}
	if err := hand(ctx, s.ended, s.turn, struct{}{}); err != nil {
		return err
	}
	defer func() { <-s.turn }()
	if err := hand(ctx, s.ended, s.rates, rate); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rate = rate
	return nil
}
