package replay

import "time"

// sleeper is how a replay waits for a message's time.
type sleeper struct {
	// timerError is how late Go's timers may fire. That much of the end of a wait is left to sleep.
	timerError time.Duration
	// shortest keeps a high rate from costing a wake-up for each message.
	shortest time.Duration
	// sleep is precise, and cannot be interrupted.
	sleep func(time.Duration)
}

var systemSleeper = sleeper{timerError: 2 * time.Millisecond, shortest: 250 * time.Microsecond, sleep: sleepPrecisely}
