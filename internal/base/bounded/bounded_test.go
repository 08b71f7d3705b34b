package bounded

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestReadAllStopsAtTheLimit(t *testing.T) {
	for _, c := range []struct {
		input, want string
		err         error
	}{{"", "", nil}, {"abc", "abc", nil}, {"abcd", "abc", ErrTooLarge}} {
		got, err := ReadAll(strings.NewReader(c.input), 3)
		if string(got) != c.want || !errors.Is(err, c.err) {
			t.Errorf("%q: got %q, %v", c.input, got, err)
		}
	}
}

func TestReadFileNamesTheCause(t *testing.T) {
	dir := t.TempDir()
	large := filepath.Join(dir, "large")
	if err := os.WriteFile(large, make([]byte, 1<<20+1), 0o666); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		large:                        "large is larger than the limit of 1 MiB for a plan",
		filepath.Join(dir, "absent"): "there is no plan at",
		dir:                          "cannot read the plan",
	} {
		if _, err := ReadFile(path, "plan", 1<<20); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
