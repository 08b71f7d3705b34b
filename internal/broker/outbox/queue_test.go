package outbox

import (
	"reflect"
	"testing"

	"github.com/tracekit/tracekit/replay"
)

func TestCopiesOutlastTheirMessagesAndKeepNullApartFromEmpty(t *testing.T) {
	build := func() []replay.Message {
		headers := []replay.Header{{Key: "a", Value: []byte("1")}, {Key: "null"}, {Key: "empty", Value: []byte{}}}
		return []replay.Message{
			{Key: []byte{}, Number: 1},
			{Key: []byte("key"), Value: []byte("value"), Headers: headers},
			{Value: []byte{}, Headers: headers[:1]},
		}
	}
	messages := build()
	items := Copy(messages, nil)
	clear(messages[1].Key)
	clear(messages[1].Value)
	clear(messages[1].Headers[0].Value)
	clear(messages[1].Headers)
	_ = append(items[1].Message.Key, "more"...)
	for i, want := range build() {
		if got := items[i].Message; !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}
