package mqttconn

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func FuzzAKeyStaysOneLevel(f *testing.F) {
	for _, key := range []string{"", "car.7", "-12#0", "a/+/#", "%2F", "tab\t\x00", "東京 \uffff", "\xff"} {
		f.Add(key)
	}
	f.Fuzz(func(t *testing.T, key string) {
		topic := Topic("kind", []byte(key))
		kind, back := SplitTopic(topic)
		if kind != "kind" || back != key || strings.Count(topic, "/") != 1 || strings.ContainsAny(topic, "+#\uffff") || strings.ContainsFunc(topic, unicode.IsControl) || !utf8.ValidString(topic) {
			t.Errorf("%q gave %q, and then %q", key, topic, back)
		}
	})
}
