package endpoint

import (
	"errors"
	"fmt"
	"regexp"
)

// Denial is the error of a broker that answers, and will not let this user in, or not do something.
type Denial struct{ Err error }

func (d Denial) Error() string { return d.Err.Error() }
func (d Denial) Unwrap() error { return d.Err }

// Denied reports whether an error is a Denial.
func Denied(err error) bool { return errors.As(err, new(Denial)) }

var socketAddresses = regexp.MustCompile(`(read|write) tcp \S+->\S+: `)

// Brief returns why a connection broke without its ports, so that a thousand connections give one warning.
// It works on the text, since the clients do not all wrap their errors.
func Brief(cause error) string { return socketAddresses.ReplaceAllString(cause.Error(), "") }

// Broke is the error for a connection that has ended unasked.
func (e Endpoint) Broke(cause error) error {
	return fmt.Errorf("the connection to %s broke (%w): see the broker's log", e.URL.Host, cause)
}
