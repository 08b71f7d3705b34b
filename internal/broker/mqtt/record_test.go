package mqtt

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

func TestTopicFilters(t *testing.T) {
	for names, want := range map[string]string{
		"a b/c/ d/+/e": "[a/# b/c/# d/+/e] <nil>",
		"a/+ a/+/b":    "[a/+ a/+/b] <nil>",
		"a a/b":        "overlap",
		"+/b a/+":      "overlap",
		"a/+ a/+/#":    "overlap",
		"a/#/b":        "# the last",
		"a+":           "a whole level",
		"a.*":          "+ stands for one level",
		"":             "name a topic",
	} {
		if got := fmt.Sprintln(topicFilters(strings.Fields(names))); !strings.Contains(got, want) {
			t.Errorf("%q gives %s, want %s", names, got, want)
		}
	}
}

func TestARecordedTopicKeepsItsLevels(t *testing.T) {
	for _, want := range []string{"a", "a/", "a//", "a/b/c", "/a/b", "//a", "/", "é x/%2F"} {
		name, key := cutLevels(want)
		topic := replay.Topic{Name: name, Table: schema.OwnTable(0), RecordedFrom: "MQTT"}
		if got := topicOf(topic, key); got != want || name == "" {
			t.Errorf("%q is parted into %q and %q, which give %q", want, name, key, got)
		}
	}
	fromKafka := replay.Topic{Name: "a", Table: schema.OwnTable(0), RecordedFrom: "Kafka"}
	if got := topicOf(fromKafka, []byte("b/#\xff")); got != "a/b%2F%23%FF" {
		t.Errorf("a key from Kafka gives %s", got)
	}
}
