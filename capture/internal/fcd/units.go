package fcd

import "math"

// unitGuess tells degrees from metres. Nothing in a file says which it has,
// and a small network's metres look like degrees, until a vehicle moves: a
// metre is about a hundred-thousandth of a degree.
type unitGuess struct {
	tooLarge      bool    // for degrees
	fine          bool    // some coordinate has more than two decimals
	driven, moved float64 // the distance by the speeds, and by the coordinates
	last          map[string]record
}

func (u *unitGuess) add(r record) {
	u.tooLarge = u.tooLarge || math.Abs(r.x) > 180 || math.Abs(r.y) > 90
	u.fine = u.fine || math.Round(r.x*100)/100 != r.x || math.Round(r.y*100)/100 != r.y
	if before, seen := u.last[r.id]; seen {
		u.driven += math.Abs(r.speed+before.speed) / 2 * (r.time - before.time).Seconds()
		u.moved += math.Hypot(r.x-before.x, r.y-before.y)
	} else if u.last == nil {
		u.last = map[string]record{}
	}
	u.last[r.id] = r
}

func (u *unitGuess) sure() bool { return u.tooLarge || u.driven > 20 }

func (u *unitGuess) degrees() bool {
	if u.tooLarge || u.driven > 1 {
		return !u.tooLarge && u.moved < u.driven/100
	}
	return u.fine && u.moved < 0.01 // SUMO gives metres two decimals
}
