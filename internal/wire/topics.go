package wire

import (
	"encoding/binary"
	"fmt"
	"regexp"
	"strings"

	"github.com/tracekit/tracekit/schema"
)

// Topics has the usual topic of each built-in sensor table.
var Topics = func() (topics []string) {
	for _, d := range new(schema.Manifest).SensorDescriptors() {
		topics = append(topics, d.Topic)
	}
	return topics
}()

// ValidName is Kafka's rule for topics, the strictest among brokers.
var ValidName = regexp.MustCompile(`^[a-zA-Z0-9._-]{1,249}$`).MatchString

// CheckTopic refuses a name that some broker would refuse, or take for a pattern.
func CheckTopic(name string) error {
	if !ValidName(name) || name == "." || name == ".." {
		return fmt.Errorf("%q cannot name a topic: use up to 249 letters, digits, dots, hyphens and underscores", name)
	}
	return nil
}

// CheckLevels is CheckTopic for a name that may have levels with slashes between them, as on MQTT.
func CheckLevels(name string) error {
	if CheckTopic(strings.ReplaceAll(name, "/", "_")) != nil || strings.HasSuffix(name, "/") {
		return fmt.Errorf("%q cannot name a topic: use up to 249 letters, digits, dots, hyphens and underscores, "+
			"with slashes between levels where the broker has those", name)
	}
	return nil
}

// Murmur2 is 32-bit MurmurHash2 with the seed that Kafka uses.
func Murmur2(key []byte) uint32 {
	const seed, multiplier = 0x9747b28c, 0x5bd1e995
	h := seed ^ uint32(len(key))
	for ; len(key) >= 4; key = key[4:] {
		word := binary.LittleEndian.Uint32(key) * multiplier
		h = h*multiplier ^ (word^word>>24)*multiplier
	}
	if len(key) > 0 {
		var tail [4]byte
		copy(tail[:], key)
		h = (h ^ binary.LittleEndian.Uint32(tail[:])) * multiplier
	}
	h = (h ^ h>>13) * multiplier
	return h ^ h>>15
}
