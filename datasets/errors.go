package datasets

import (
	"errors"
	"fmt"
)

// These are causes that a caller may want to tell apart, with errors.Is.
// A damaged file gives a [Problem] instead, which errors.As finds.
var (
	// ErrNotFound means that there is no dataset at a path.
	ErrNotFound = errors.New("no dataset")
	// ErrExists means that the output folder is not empty.
	ErrExists = errors.New("the output exists")
	// ErrNewerFormat means that a dataset needs a newer tracekit.
	ErrNewerFormat = errors.New("a newer format")
	// ErrNoTable means that a dataset lacks a table, as it lacks the truth if that was left out.
	ErrNoTable = errors.New("no such table")
	// ErrWrongDigest means that a dataset is not the one that was required.
	ErrWrongDigest = errors.New("another digest")
)

// Problem is something wrong with one file of a dataset.
type Problem struct {
	File string `json:"file"`
	What string `json:"problem"`
}

func (p Problem) Error() string {
	return fmt.Sprintf("%s is damaged (%s): get the dataset again from its source", p.File, p.What)
}

func damaged(file string, cause error) error { return Problem{file, cause.Error()} }
