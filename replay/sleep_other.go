//go:build !linux

package replay

import "time"

func sleepBriefly(d time.Duration) { time.Sleep(d) }
