package suite

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheSearchFindsTheLimitFromAnyStart(t *testing.T) {
	for _, start := range []int{1, 3, 64, 5000} {
		for _, limit := range []int{0, 1, 2, 3, 5, 63, 64, 700, maxMultiply, 2 * maxMultiply} {
			tried := map[int]bool{}
			got, _ := findMax(start, maxMultiply, func(multiply int) (bool, error) {
				if tried[multiply] || multiply < 1 || multiply > maxMultiply {
					t.Fatalf("from %d to a limit of %d, it tries %d after %v", start, limit, multiply, tried)
				}
				tried[multiply] = true
				return multiply <= limit, nil
			})
			want := min(limit, maxMultiply)
			if got > want || got != want && float64(got)*searchPrecision < float64(want) || len(tried) > 11 {
				t.Errorf("from %d, it finds %d for a limit of %d, in %d trials", start, got, limit, len(tried))
			}
		}
	}
}

func TestAMistakeInAQuerysFolderIsNamed(t *testing.T) {
	const sound = "tables: [probes]\nkey: [id]\n"
	for settings, want := range map[string]string{
		"":                         "tables or key is missing",
		sound + "keys: [id]":       "line 3: field keys not found",
		"tables: probes\nkey: [a]": "line 1",
		sound + "late: 5%":         "--late needs a bound",
		sound + "duplicate: often": "duplicate: ",
		sound + "tolerance: -1":    "tolerance: write a difference",
	} {
		dir := filepath.Join(t.TempDir(), "queries")
		if err := WriteStandard(dir); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, "join", settingsFile), []byte(settings), 0o666); err != nil {
			t.Fatal(err)
		}
		_, err := ReadQueries(dir, nil)
		if err == nil || !strings.Contains(err.Error(), "join: query.yaml: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", settings, err, want)
		}
	}
}
