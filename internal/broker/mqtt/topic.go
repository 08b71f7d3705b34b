package mqtt

import (
	"fmt"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"
)

// joinTopic puts a key on a level of its own, below a name.
func joinTopic(name string, key []byte) string {
	return string(appendLevel(append([]byte(name), '/'), key))
}

// appendLevel percent-encodes whatever would part levels, match other topics or be refused.
func appendLevel(topic, level []byte) []byte {
	for len(level) > 0 {
		r, size := utf8.DecodeRune(level)
		if needsEncoding(r) {
			for _, b := range level[:size] {
				topic = fmt.Appendf(topic, "%%%02X", b)
			}
		} else {
			topic = append(topic, level[:size]...)
		}
		level = level[size:]
	}
	return topic
}

func needsEncoding(r rune) bool {
	return strings.ContainsRune("/+#%", r) || r == utf8.RuneError ||
		unicode.IsControl(r) || unicode.Is(unicode.Noncharacter_Code_Point, r)
}

// splitTopic undoes joinTopic. A key that somebody else has encoded wrongly is left as it is.
func splitTopic(topic string) (name, key string) {
	name, key, _ = strings.Cut(topic, "/")
	if plain, err := url.PathUnescape(key); err == nil {
		key = plain
	}
	return name, key
}
