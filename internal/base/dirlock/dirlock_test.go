package dirlock

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
)

func TestNeverTwoHolders(t *testing.T) {
	parent := t.TempDir()
	var holders, turns atomic.Int64
	var rivals sync.WaitGroup
	for range 8 {
		rivals.Go(func() {
			for range 1000 {
				unlock, err := Lock(filepath.Join(parent, "out"))
				if errors.Is(err, ErrHeld) {
					continue
				}
				if err != nil {
					t.Error(err)
					return
				}
				turns.Add(1)
				holders.Add(1)
				if err := Check(filepath.Join(parent, "out")); !errors.Is(err, ErrHeld) || holders.Load() > 1 {
					t.Errorf("%d hold the lock, and Check gives %v", holders.Load(), err)
				}
				holders.Add(-1)
				unlock()
			}
		})
	}
	rivals.Wait()
	if left, _ := os.ReadDir(parent); len(left) > 0 || turns.Load() == 0 {
		t.Errorf("after %d turns, the folder holds %v", turns.Load(), left)
	}
}
