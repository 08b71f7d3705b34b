package replay

import "errors"

// These are causes that a caller may want to tell apart, with errors.Is.
var (
	// ErrOptions means that the options are wrong, or name a table that the dataset lacks.
	ErrOptions = errors.New("wrong options")
	// ErrNothingToSend means that the options leave no sensor to send.
	ErrNothingToSend = errors.New("there is no sensor to send")
	// ErrTimeout means that the sink acknowledged nothing for as long as Options.Timeout.
	ErrTimeout = errors.New("no acknowledgement in time")
	// ErrCannotResume means that the progress stored under Options.Resume does not fit this replay.
	ErrCannotResume = errors.New("cannot resume")
)
