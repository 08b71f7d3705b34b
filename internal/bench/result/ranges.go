package result

import (
	"cmp"
	"slices"
	"sort"
)

// ranges is a set of numbers as sorted, separate spans. A span includes its start and excludes its end.
// With nothing lost, a stream of any length is one span.
type ranges [][2]int64

// add reports whether the number is new.
func (r *ranges) add(n int64) bool {
	spans := *r
	if last := len(spans) - 1; last >= 0 && spans[last][1] == n {
		spans[last][1]++
		return true
	}
	i := sort.Search(len(spans), func(i int) bool { return spans[i][1] >= n })
	switch {
	case i == len(spans) || n+1 < spans[i][0]:
		*r = slices.Insert(spans, i, [2]int64{n, n + 1})
	case n+1 == spans[i][0]:
		spans[i][0] = n
	case n < spans[i][1]:
		return false
	case n+1 == spans[i+1][0]: // The number closes a gap.
		spans[i][1] = spans[i+1][1]
		*r = slices.Delete(spans, i+1, i+2)
	default:
		spans[i][1]++
	}
	return true
}

func (r ranges) count() (n int64) {
	for _, span := range r {
		n += span[1] - span[0]
	}
	return n
}

func (r ranges) union(other ranges) (all ranges) {
	spans := slices.Concat(r, other)
	slices.SortFunc(spans, func(a, b [2]int64) int { return cmp.Compare(a[0], b[0]) })
	for _, span := range spans {
		if last := len(all) - 1; last >= 0 && span[0] <= all[last][1] {
			all[last][1] = max(all[last][1], span[1])
		} else {
			all = append(all, span)
		}
	}
	return all
}

// extent returns the first number, and the one after the last.
func (r ranges) extent() (first, end int64) {
	if len(r) == 0 {
		return 0, 0
	}
	return r[0][0], r[len(r)-1][1]
}
