package frame

import (
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// generation is how many names are remembered before the oldest are forgotten.
const generation = 1 << 16

// Names turns ids into strings, allocating only for those not met lately.
// The zero value is ready for use.
type Names struct{ recent, older map[string]string }

// Of returns an id as UTF-8, which Parquet demands. Anything else is taken as
// Latin-1, which older TraCI clients send.
func (n *Names) Of(raw []byte) string {
	if len(raw) == 0 {
		return ""
	}
	if name, ok := n.recent[string(raw)]; ok {
		return name
	}
	name, ok := n.older[string(raw)]
	if !ok {
		if !utf8.Valid(raw) {
			decoded, _ := charmap.ISO8859_1.NewDecoder().Bytes(raw) // Every byte is a character, so it cannot fail.
			return string(decoded)
		}
		name = string(raw)
	}
	if n.recent == nil || len(n.recent) == generation {
		n.recent, n.older = map[string]string{}, n.recent
	}
	n.recent[name] = name
	return name
}
