//go:build !linux

package replay

import "time"

func sleepPrecisely(d time.Duration) { time.Sleep(d) }
