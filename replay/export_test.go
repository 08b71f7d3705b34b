package replay

import "time"

// WithExactSleep is for tests under synctest, whose timers are never late and cost nothing.
func WithExactSleep(o Options) Options {
	o.sleeper = &sleeper{sleep: time.Sleep}
	return o
}

// Offset returns how long after the start a message leaves.
var Offset = Rate.offset
