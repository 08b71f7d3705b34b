package sensorfile

import (
	"errors"
	"fmt"
	"slices"
)

// problems collects what is wrong with a file, so that one run names it all.
type problems struct {
	file  string
	found []located[string]
}

const maxProblems = 10

// full reports whether further problems would be dropped, so that callers need not look for them.
func (p *problems) full() bool { return len(p.found) >= maxProblems }

func (p *problems) count() int { return len(p.found) }

// add notes a problem. Line 0 stands for the whole file.
func (p *problems) add(line int, format string, args ...any) {
	if !p.full() {
		p.found = append(p.found, located[string]{fmt.Sprintf(format, args...), line})
	}
}

func (p *problems) err() error {
	slices.SortStableFunc(p.found, func(a, b located[string]) int { return a.line - b.line })
	var errs []error
	for _, problem := range slices.Compact(p.found) {
		if problem.line == 0 {
			errs = append(errs, fmt.Errorf("%s: %s", p.file, problem.value))
		} else {
			errs = append(errs, fmt.Errorf("%s, line %d: %s", p.file, problem.line, problem.value))
		}
	}
	return errors.Join(errs...)
}
