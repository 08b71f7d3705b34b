package transport

import (
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestAnOutageEndsTheReaderWithItsLastCause(t *testing.T) {
	for name, c := range map[string]struct {
		report func(*outage, error) error
		want   time.Duration
	}{
		"away":    {(*outage).failed, time.Minute},
		"refused": {(*outage).refused, maxRefusal},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				o := (&Subscription{MaxOutage: time.Minute}).newOutage("broker:1", nil)
				began, last := time.Now(), errors.New("the last cause")
				err := o.failed(errors.New("the first cause"))
				for err == nil {
					err = c.report(o, last)
					time.Sleep(time.Second)
				}
				if took := time.Since(began) - time.Second; took != c.want || !errors.Is(err, last) {
					t.Errorf("gave up after %s with %q, want %s and the last cause", took, err, c.want)
				}
			})
		})
	}
}

func TestEachOutageIsToldOnceAndTimedAnew(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var warnings, want []string
		o := (&Subscription{MaxOutage: time.Minute}).newOutage("broker:1", func(text string) {
			warnings = append(warnings, text)
		})
		for range 2 {
			o.ended()
			now := time.Now().Format(time.TimeOnly)
			want = append(want, "reading from broker:1 stopped at "+now+" (EOF); trying again for up to 1m0s")
			first := o.failed(errors.New("EOF"))
			time.Sleep(50 * time.Second)
			if err := errors.Join(first, o.refused(errors.New("no such user"))); err != nil {
				t.Fatal(err)
			}
			o.ended()
			want = append(want, "reading from broker:1 resumed at "+time.Now().Format(time.TimeOnly))
		}
		if !slices.Equal(warnings, want) {
			t.Errorf("warned %q, want %q", warnings, want)
		}
	})
}
