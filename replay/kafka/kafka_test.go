package kafka

import (
	"reflect"
	"testing"

	"github.com/tracekit/tracekit/internal/broker/embedded"
	"github.com/tracekit/tracekit/internal/fixture"
	"github.com/tracekit/tracekit/replay"
)

func TestEachSettingReachesTheBrokersOwnConfig(t *testing.T) {
	for field := range reflect.TypeFor[Config]().Fields() {
		var config Config
		value := reflect.ValueOf(&config).Elem().FieldByIndex(field.Index)
		switch value.Kind() {
		case reflect.String:
			value.SetString("set")
		case reflect.Pointer:
			value.Set(reflect.New(field.Type.Elem()))
		case reflect.Func:
			value.Set(reflect.MakeFunc(field.Type, nil))
		case reflect.Map:
			value.Set(reflect.MakeMap(field.Type))
		default:
			value.SetInt(1)
		}
		if reflect.ValueOf(config.internal()).FieldByName(field.Name).IsZero() {
			t.Errorf("%s is dropped", field.Name)
		}
	}
}

func TestAReplayResumesThroughThePublicSink(t *testing.T) {
	b, err := embedded.Start("127.0.0.1:0", embedded.DefaultMemory)
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	rate, _ := replay.ParseRate("max")
	run := func() replay.Summary {
		sink, err := Dial(t.Context(), Config{Brokers: b.Address()})
		if err != nil {
			t.Fatal(err)
		}
		defer sink.Close()
		summary, err := replay.Run(
			t.Context(),
			fixture.Dataset(t, 10),
			sink,
			replay.Options{Rate: rate, Resume: "name"},
		)
		if err != nil || sink.Path() != Records {
			t.Fatalf("got %v on the path %s", err, sink.Path())
		}
		return summary
	}
	first := run()
	if second := run(); first.Sent == 0 || second.Sent != 0 || second.Earlier != first.Sent {
		t.Errorf("sent %d, and then %d after %d", first.Sent, second.Sent, second.Earlier)
	}
}
