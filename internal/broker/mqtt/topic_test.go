package mqtt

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
		topic := joinTopic("site/kind", []byte(key))
		kind, back := splitTopic(topic, []string{"site/kin", "site/kind"})
		oneLevel := strings.Count(topic, "/") == 2 && !strings.ContainsAny(topic, "+#")
		allowed := utf8.ValidString(topic) && !strings.ContainsFunc(topic, unicode.IsControl) &&
			!strings.Contains(topic, "\uffff")
		if kind != 1 || back != key || !oneLevel || !allowed {
			t.Errorf("%q gave %q, and then %q", key, topic, back)
		}
	})
}
