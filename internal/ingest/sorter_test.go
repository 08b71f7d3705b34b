package ingest

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestTheSorterIsAStableSort(t *testing.T) {
	type keyed struct {
		key int64
		row string
	}
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		dir := t.TempDir()
		s := newSorter(dir, 64<<random.IntN(12))
		keys := int64(1) << random.IntN(48)
		var want, got []keyed
		for i := range random.IntN(1500) {
			row := keyed{random.Int64N(keys) - keys/4, strings.Repeat(fmt.Sprint(i, " "), random.IntN(20))}
			want = append(want, row)
			check(t, s.add(row.key, []byte(row.row)))
		}
		slices.SortStableFunc(want, func(a, b keyed) int { return cmp.Compare(a.key, b.key) })
		check(t, s.each(t.Context(), func(key int64, row []byte) error {
			got = append(got, keyed{key, string(row)})
			return nil
		}))
		if !slices.Equal(got, want) {
			t.Errorf("with seed %d, %d rows in %d runs are not in order", seed, len(want), len(s.ends))
		}
		s.close()
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("%v is left", left)
		}
	}
}

func TestTheSorterSaysWhereItCannotWrite(t *testing.T) {
	s := newSorter(filepath.Join(t.TempDir(), "gone"), 64)
	defer s.close()
	check(t, s.add(1, []byte("row")))
	err := s.each(t.Context(), func(int64, []byte) error { return nil })
	wantMatch(t, fmt.Sprint(err), "cannot sort the rows in .*gone.*free some space")
}
