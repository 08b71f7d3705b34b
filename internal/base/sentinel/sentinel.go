// Package sentinel makes errors that programs can tell apart, without the sentinel's words in what people read.
package sentinel

import "fmt"

// Errorf is fmt.Errorf, except that errors.Is also finds the sentinel in the result.
func Errorf(sentinel error, format string, args ...any) error {
	return marked{sentinel, fmt.Errorf(format, args...)}
}

type marked struct{ sentinel, err error }

func (m marked) Error() string        { return m.err.Error() }
func (m marked) Unwrap() error        { return m.err }
func (m marked) Is(target error) bool { return target == m.sentinel }
