package words

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Suggest ends a message about an unknown word. It asks whether a valid word
// was meant if one is near, and otherwise lists them. format writes one word, as "%q" or "--%s" do.
func Suggest(word string, valid []string, format string) string {
	const listBytes = 800 // room for every flag of a command, but not for every edge of a city
	if len(valid) == 0 {
		return "there are none to choose from"
	}
	if meant, found := nearest(word, valid); found {
		return "did you mean " + fmt.Sprintf(format, meant) + "?"
	}
	list := fmt.Sprintf(format, valid[0])
	for i, choice := range valid[1:] {
		if len(list) > listBytes {
			list += " and " + Number(len(valid)-1-i) + " more"
			break
		}
		list += ", " + fmt.Sprintf(format, choice)
	}
	return "the choices are " + list
}

// nearest returns the valid word that a slip of the hand could have turned into word.
func nearest(word string, valid []string) (meant string, found bool) {
	const (
		mostEdits      = 3
		lettersPerEdit = 3
		shortestPrefix = 3
		prefixCost     = 1.5 // "latitude" means "lat", unless another word is one edit away
	)
	word = fold(word)
	var least float64
	for _, candidate := range valid {
		other := fold(candidate)
		count := edits(word, other)
		cost := float64(count)
		letters := max(utf8.RuneCountInString(word), utf8.RuneCountInString(other))
		near := count <= min(mostEdits, letters/lettersPerEdit)
		isPrefix := strings.HasPrefix(word, other) || strings.HasPrefix(other, word)
		if isPrefix && min(len(word), len(other)) >= shortestPrefix {
			cost = min(cost, prefixCost)
			near = true
		}
		if near && (!found || cost < least) {
			meant, least, found = candidate, cost, true
		}
	}
	return meant, found
}

// fold drops the case, and cuts a word short, since a distance costs the product of the lengths.
func fold(word string) string {
	const comparedBytes = 64
	return strings.ToLower(word[:min(len(word), comparedBytes)])
}

// edits is Levenshtein's distance, except that words which differ only by two swapped neighbours are one edit apart.
func edits(a, b string) int {
	distance := levenshtein.ComputeDistance(a, b)
	if distance != 2 || len(a) != len(b) {
		return distance
	}
	for i := range len(a) - 1 {
		if a[:i]+a[i+1:i+2]+a[i:i+1]+a[i+2:] == b {
			return 1
		}
	}
	return distance
}
