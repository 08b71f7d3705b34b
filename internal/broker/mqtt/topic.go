package mqtt

import (
	"bytes"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tracekit/tracekit/replay"
)

// topicOf gives a message that was recorded from MQTT the very levels that it had.
func topicOf(topic replay.Topic, key []byte) string {
	switch {
	case key == nil && topic.Table.IsOwn():
		return topic.Name
	case topic.RecordedFrom == protocol.Name && isLiteral(key):
		return topic.Name + "/" + string(key)
	}
	return joinTopic(topic.Name, key)
}

// isLiteral reports whether some levels can be published to as they are.
func isLiteral(levels []byte) bool {
	return !bytes.ContainsAny(levels, "+#") && !bytes.ContainsFunc(levels, isRefused)
}

// checkPlan lets a recording from MQTT have any name that can be published to.
func checkPlan(plan replay.Plan) error {
	plan.Topics = slices.DeleteFunc(slices.Clone(plan.Topics), func(t replay.Topic) bool {
		return t.RecordedFrom == protocol.Name && isLiteral([]byte(t.Name))
	})
	return Kind.CheckPlan(plan)
}

// joinTopic puts a key on a level of its own, below a name.
func joinTopic(name string, key []byte) string {
	topic := make([]byte, 0, 128) // Most topics fit, and then this stays on the stack.
	topic = append(topic, name...)
	topic = append(topic, '/')
	return string(appendLevel(topic, key))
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
	return strings.ContainsRune("/+#%", r) || isRefused(r)
}

// isRefused reports whether a broker may refuse a string that has some character.
func isRefused(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxASCII && isInvalidOrNoncharacter(r)
}

func isInvalidOrNoncharacter(r rune) bool {
	return r == utf8.RuneError || unicode.Is(unicode.Noncharacter_Code_Point, r)
}

// splitTopic undoes joinTopic, and returns the place of the topic's name among some, or -1.
// A key that somebody else has encoded wrongly is left as it is.
func splitTopic(topic string, names []string) (index int, key string) {
	for i, name := range names {
		rest, found := strings.CutPrefix(topic, name)
		if !found || rest != "" && rest[0] != '/' {
			continue
		}
		key = strings.TrimPrefix(rest, "/")
		if plain, err := url.PathUnescape(key); err == nil {
			key = plain
		}
		return i, key
	}
	return -1, ""
}
