package replay

import (
	"time"

	"golang.org/x/sys/unix"
)

// sleepBriefly may return early. Go's own timers wait in whole milliseconds on Linux.
func sleepBriefly(d time.Duration) {
	_ = unix.Nanosleep(new(unix.NsecToTimespec(int64(d))), nil)
}
