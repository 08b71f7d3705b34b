package broker

import (
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestAnOutageEndsTheReaderWithItsLastCause(t *testing.T) {
	for name, c := range map[string]struct {
		cause error
		want  time.Duration
	}{
		"away":    {errors.New("the last cause"), time.Minute},
		"refused": {Denial{errors.New("the last cause")}, maxDenial},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				o := NewOutage("broker:1", time.Minute, nil)
				began := time.Now()
				err := o.Report(errors.New("the first cause"))
				for err == nil {
					err = o.Report(c.cause)
					time.Sleep(time.Second)
				}
				if took := time.Since(began) - time.Second; took != c.want || !errors.Is(err, c.cause) {
					t.Errorf("gave up after %s with %q, want %s and the last cause", took, err, c.want)
				}
			})
		})
	}
}

func TestEachOutageIsToldOnceAndTimedAnew(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var warnings, want []string
		o := NewOutage("broker:1", time.Minute, func(text string) {
			warnings = append(warnings, text)
		})
		for range 2 {
			_ = o.Report(nil)
			now := time.Now().Format(time.TimeOnly)
			want = append(want, "reading from broker:1 stopped at "+now+" (EOF); trying again for up to 1m0s")
			first := o.Report(errors.New("EOF"))
			time.Sleep(50 * time.Second)
			if err := errors.Join(first, o.Report(Denial{errors.New("no such user")})); err != nil {
				t.Fatal(err)
			}
			_ = o.Report(nil)
			want = append(want, "reading from broker:1 resumed at "+time.Now().Format(time.TimeOnly))
		}
		if !slices.Equal(warnings, want) {
			t.Errorf("warned %q, want %q", warnings, want)
		}
	})
}
