// Package draw derives random numbers from names and times. There is no
// generator to share, so no result depends on order or on other draws.
//
// Stored datasets and resumed replays rest on these exact bits.
package draw

import "github.com/tracekit/tracekit/internal/base/geo"

// Key stands for all that has been mixed into it.
type Key uint64

// golden is SplitMix64's increment.
const golden = 0x9e3779b97f4a7c15

// New starts a key for one purpose.
func New(seed uint64, purpose string) Key { return Key(0).Int(int64(seed)).Text(purpose) }

// Int mixes in a number, with SplitMix64's finaliser.
func (k Key) Int(n int64) Key {
	z := uint64(k) + golden*(uint64(n)+1)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return Key(z ^ z>>31)
}

// Text mixes in a string.
func (k Key) Text(s string) Key { return k.Int(Hash(s)) }

// Hash is 64-bit FNV-1a. k.Int(Hash(s)) equals k.Text(s), for callers that meet a string often.
func Hash(s string) int64 {
	h := uint64(14695981039346656037)
	for i := range len(s) {
		h = (h ^ uint64(s[i])) * 1099511628211
	}
	return int64(h)
}

// Uniform returns the key's n-th number, in [0, 1).
func (k Key) Uniform(n int64) float64 { return float64(float64(k.Int(n)>>11) / (1 << 53)) }

// Signed returns the key's n-th number, in [-1, 1).
func (k Key) Signed(n int64) float64 { return float64(2*k.Uniform(n)) - 1 }

// InDisc returns a point of the unit disc, from the key's numbers after the first.
// Drawing from the square until a point falls in the disc needs no trigonometry.
func (k Key) InDisc() (x, y float64) {
	for n := int64(1); ; n += 2 {
		x, y = k.Signed(n), k.Signed(n+1)
		if geo.Length(x, y) <= 1 {
			return x, y
		}
	}
}

// Index returns the key's n-th number as a whole number below a count.
func (k Key) Index(n int64, count int) int { return int(k.Uniform(n) * float64(count)) }
