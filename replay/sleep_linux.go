package replay

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"
)

// sleepPrecisely asks the kernel, since Go's own timers wait in whole milliseconds on Linux.
func sleepPrecisely(d time.Duration) {
	end := time.Now().Add(d)
	left := unix.NsecToTimespec(int64(d))
	for {
		err := unix.Nanosleep(&left, &left)
		if !errors.Is(err, unix.EINTR) {
			break
		}
	}
	// Go's clock has the last word, in case the call failed or returned early by that clock.
	time.Sleep(time.Until(end))
}
