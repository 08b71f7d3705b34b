package score

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tracekit/tracekit/internal/base/textfile"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/twin/geofence"
	"github.com/tracekit/tracekit/replay"
)

// quiet is how long a topic must give no message before it counts as read to its end.
const quiet = 3 * time.Second

// eventKey groups one vehicle's entries to one area, or its exits.
type eventKey struct{ vehicle, area, kind string }

// Events are what a twin has said.
type Events struct {
	times map[eventKey]map[int64]bool
	// Repeats say the same as an earlier event, and are dropped.
	Repeats, Malformed int
	firstErr           error
}

// name is a string, or a number as some twins write an id.
type name string

func (n *name) UnmarshalJSON(data []byte) error {
	if len(data) > 0 && data[0] != '"' && data[0] != 'n' {
		*n = name(bytes.TrimSuffix(data, []byte(".0")))
		return nil
	}
	return json.Unmarshal(data, (*string)(n))
}

// parseTime takes a time with no zone to be in UTC, as the dataset's are.
func parseTime(text string) (t time.Time, err error) {
	for _, zone := range []string{"Z07:00", "Z0700", "Z07", ""} {
		t, err = time.Parse("2006-01-02T15:04:05"+zone, strings.Replace(text, " ", "T", 1))
		if err == nil {
			break
		}
	}
	return t, err
}

// Doubts returns what suggests that the events are not those of one twin with these areas.
func (e *Events) Doubts(areas *geofence.Areas) (doubts []string) {
	unknown := map[string]bool{}
	unbalanced := 0
	for p, times := range e.times {
		unknown[p.area] = true
		if p.kind != "enter" {
			continue
		}
		enters := slices.Sorted(maps.Keys(times))
		exits := slices.Sorted(maps.Keys(e.times[eventKey{p.vehicle, p.area, "exit"}]))
		for i := 1; i < len(enters); i++ {
			if i > len(exits) || exits[i-1] > enters[i] {
				unbalanced++
			}
		}
	}
	for _, area := range areas.All {
		delete(unknown, area.ID)
	}
	if len(e.times) == 0 {
		doubts = append(doubts, "there is no event to score")
	}
	if e.firstErr != nil {
		doubts = append(doubts, fmt.Sprintf("skipped %s that are malformed; %v", words.Number(e.Malformed), e.firstErr))
	}
	if len(unknown) > 0 {
		doubts = append(doubts, "events name areas that the geofences lack, and count as wrong: "+
			words.Some(slices.Sorted(maps.Keys(unknown)), 3))
	}
	if unbalanced > 0 {
		doubts = append(doubts, "some vehicles enter an area twice without leaving it, "+
			"as when a topic holds the events of two runs: give each run a new --topic-prefix")
	}
	return doubts
}

func (e *Events) add(where string, line []byte) {
	var event struct {
		Time, Type, Event string
		Area              name
		AreaID            name `json:"area_id"`
		VehicleID         name `json:"vehicle_id"`
		ProbeID           name `json:"probe_id"`
	}
	err := json.Unmarshal(line, &event)
	at, timeErr := parseTime(event.Time)
	p := eventKey{
		vehicle: string(cmp.Or(event.VehicleID, event.ProbeID)),
		area:    string(cmp.Or(event.Area, event.AreaID)),
		kind:    strings.ToLower(cmp.Or(event.Event, event.Type)),
	}
	switch {
	case err == nil && timeErr != nil && event.Time != "":
		e.skip(fmt.Errorf("%s has the time %.40q: write it as 2020-01-01T09:00:05Z", where, event.Time))
	case err != nil || timeErr != nil || p.vehicle == "" || p.area == "" || p.kind != "enter" && p.kind != "exit":
		e.skip(fmt.Errorf("%s is no event: write "+
			`{"time":"2020-01-01T09:00:05Z","type":"enter","vehicle_id":"car.7","area":"centre"}, `+
			"one on each line", where))
	case e.times[p][at.UnixMilli()]:
		e.Repeats++
	case e.times[p] == nil:
		e.times[p] = map[int64]bool{at.UnixMilli(): true}
	default:
		e.times[p][at.UnixMilli()] = true
	}
}

// skip counts a malformed event, and keeps the reason for the first.
func (e *Events) skip(reason error) {
	e.Malformed++
	e.firstErr = cmp.Or(e.firstErr, reason)
}

// done fails if every line was malformed. That points to a wrong file, not to a bad twin.
func (e *Events) done() (*Events, error) {
	if len(e.times) == 0 && e.firstErr != nil {
		return nil, e.firstErr
	}
	return e, nil
}

// ReadLines reads JSON lines.
func ReadLines(source io.Reader) (*Events, error) {
	text, err := textfile.New(source)
	if err != nil {
		return nil, fmt.Errorf("cannot read the events: %w", err)
	}
	e := &Events{times: map[eventKey]map[int64]bool{}}
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, textfile.MaxItemBytes)
	for number := 1; lines.Scan(); number++ {
		text.NextItem()
		if len(bytes.TrimSpace(lines.Bytes())) > 0 {
			e.add(fmt.Sprint("line ", number), lines.Bytes())
		}
	}
	if lines.Err() != nil {
		return nil, fmt.Errorf("cannot read the events: %w", lines.Err())
	}
	return e.done()
}

// ReadTopic reads a topic from its start, until it has been quiet for some seconds.
func ReadTopic(ctx context.Context, from broker.Broker, topic string) (*Events, error) {
	e := &Events{times: map[eventKey]map[int64]bool{}}
	reading, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var mu sync.Mutex
	idle := time.AfterFunc(time.Hour, func() { fail(io.EOF) })
	defer idle.Stop()
	// An outage must end the reading before it can pass for the topic's end.
	s := broker.Subscription{Topics: []string{topic}, FromStart: true, MaxOutage: quiet / 6, Fail: fail}
	s.Handle = func(messages []replay.Message) error {
		mu.Lock()
		defer mu.Unlock()
		for i := range messages {
			e.add("a message of "+topic, messages[i].Value)
		}
		idle.Reset(quiet)
		return nil
	}
	stop, err := from.Subscribe(ctx, s)
	if err != nil {
		return nil, err
	}
	idle.Reset(quiet)
	<-reading.Done()
	stop()
	if !errors.Is(context.Cause(reading), io.EOF) {
		return nil, context.Cause(reading)
	}
	if len(e.times)+e.Malformed == 0 {
		return nil, fmt.Errorf("the topic %s is empty or missing: check --topic-prefix, and that the twin has run",
			topic)
	}
	return e.done()
}
