package bench

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tracekit/tracekit/internal/bench/gate"
	"github.com/tracekit/tracekit/internal/bench/plan"
	"github.com/tracekit/tracekit/internal/bench/result"
	"github.com/tracekit/tracekit/internal/broker"
	_ "github.com/tracekit/tracekit/internal/broker/all"
	"github.com/tracekit/tracekit/internal/broker/auth"
	"github.com/tracekit/tracekit/internal/fixture"
)

// releasedResult was written by the first release.
const releasedResult = "result/testdata/format-1.json"

func newQuietJob(r Request) (*Job, error) {
	if r.Access == nil {
		r.Access = new(auth.Access)
	}
	r.EndProgress = func() {}
	r.Finished = func(string, *result.Result) {}
	r.Note = func(string) {}
	r.Warn = func(string) {}
	return NewJob(r)
}

func TestEveryExampleIsASoundPlan(t *testing.T) {
	paths := must(filepath.Glob("../../examples/*.yaml"))
	if len(paths) == 0 {
		t.Fatal("there are no examples")
	}
	dataset := fixture.Dataset(t, 5).Path()
	for _, path := range paths {
		j := must(newQuietJob(Request{PlanFile: path, Dataset: dataset, Addresses: []string{"localhost:9092"}}))
		if _, err := j.prepareAll(t.Context()); err != nil {
			t.Errorf("%s: %v", path, err)
		}
		j.closeDataset()
	}
}

func TestARunOfRealDataStoresNoSkewThatItDidNotUse(t *testing.T) {
	j := must(newQuietJob(Request{Dataset: fixture.KindsDataset(t, 10).Path(), Addresses: []string{"localhost:9092"}}))
	defer j.closeDataset()
	for _, skew := range []string{"", "5m"} {
		given := plan.Values{}
		if skew != "" {
			given["max-skew"] = skew
		}
		c := must(j.prepare(t.Context(), given, "localhost:9092"))
		if got := c.Setup.Settings["max-skew"]; got != skew {
			t.Errorf("given %q, it stores %q", skew, got)
		}
	}
}

// rerunOf writes a copy of the released result with some change, and returns its path.
func rerunOf(t *testing.T, change func(*result.Record)) string {
	t.Helper()
	record := must(result.Read(releasedResult))
	change(record)
	path := filepath.Join(t.TempDir(), "result.json")
	if err := record.Save(path); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAReleasedResultRunsAgainWithItsSettings(t *testing.T) {
	dataset := fixture.Dataset(t, 330) // The recorded run begins at five minutes.
	path := rerunOf(t, func(r *result.Record) {
		r.Dataset = dataset.Path()
		r.Digest = dataset.Manifest().Digest
		r.Broker.Address = embeddedBroker(t).String()
	})
	j := must(newQuietJob(Request{RerunFile: path}))
	again := must(j.Run(t.Context()))
	for name, value := range must(result.Read(releasedResult)).Settings {
		if again.Settings[name] != value {
			t.Errorf("%s was %q, and is now %q", name, value, again.Settings[name])
		}
	}
	if again.Received == 0 || again.Digest != dataset.Manifest().Digest {
		t.Errorf("%d received of %s", again.Received, again.Digest)
	}
}

func TestARerunSendsNoCredentialsToARecordedAddress(t *testing.T) {
	direct := rerunOf(t, func(r *result.Record) { r.Broker.Address = "localhost:1" })
	relayed := rerunOf(t, func(r *result.Record) {
		r.Broker.Address = "localhost:1"
		r.Via = &broker.Description{Address: "localhost:2"}
	})
	login := func() *auth.Access { return &auth.Access{Mechanism: "plain", User: "me"} }
	for name, c := range map[string]struct {
		request Request
		to, via string
		refused bool
	}{
		"as recorded":  {request: Request{RerunFile: relayed}, to: "localhost:1", via: "localhost:2"},
		"with a login": {request: Request{RerunFile: direct, Access: login()}},
		"elsewhere": {
			request: Request{RerunFile: direct, Addresses: []string{"localhost:3"}}, to: "localhost:3",
		},
		"relayed, with a login": {request: Request{RerunFile: relayed, Access: login()}, refused: true},
		"with the relay's file": {request: Request{RerunFile: relayed, ViaConfig: "via.properties"}, refused: true},
	} {
		j, err := newQuietJob(c.request)
		if c.refused {
			if !errors.As(err, new(broker.UsageError)) || !strings.Contains(err.Error(), "--via") {
				t.Errorf("%s: got %v", name, err)
			}
		} else if r := must(j, err).request; !slices.Equal(r.Addresses, []string{c.to}) || r.Via != c.via {
			t.Errorf("%s: it goes to %q by %q", name, r.Addresses, r.Via)
		}
	}
}

func TestARerunOnAnotherKindOfBrokerForgetsOnlyDefaults(t *testing.T) {
	recorded := plan.Values{"rate": "max", "acks": "all", "connections": "2", "compression": "zstd"}
	path := rerunOf(t, func(r *result.Record) { r.Settings = recorded })
	for address, want := range map[string]plan.Values{
		"localhost:1":          recorded,
		"pulsar://localhost:1": {"rate": "max", "compression": "zstd"},
	} {
		j := must(newQuietJob(Request{RerunFile: path, Addresses: []string{address}}))
		if got := j.plan.Cases[0].Settings; !maps.Equal(got, want) {
			t.Errorf("on %s the settings are %v", address, got)
		}
	}
}

func TestTheBoundOfASearchIsNoGate(t *testing.T) {
	recorded := result.Bound{Percentile: 50, Micros: 7}
	given := result.Bound{Percentile: 90, Micros: 8}
	path := rerunOf(t, func(r *result.Record) {
		r.Search = &result.Search{Bound: recorded}
		delete(r.Settings, "messages")
	})
	for want, request := range map[result.Bound]Request{
		DefaultBound: {FindMax: true},
		recorded:     {RerunFile: path},
		given:        {RerunFile: path, Gates: gate.Settings{Bounds: []result.Bound{recorded, given}}},
	} {
		j := must(newQuietJob(request))
		err := j.gates.Apply(must(result.Read(path)), nil)
		if j.bound != want || err != nil {
			t.Errorf("it keeps to %v, want %v; the gates give %v", j.bound, want, err)
		}
	}
}

func TestASeriesGoesOnPastACaseThatFails(t *testing.T) {
	dataset := fixture.Dataset(t, 10).Path()
	j := must(newQuietJob(Request{Dataset: dataset, Addresses: []string{embeddedBroker(t).String()}}))
	j.plan = &plan.Plan{Repeats: 2, Cases: []plan.Case{
		{Name: "unknown sensor", Settings: plan.Values{"rate": "max", "only": "nowhere"}},
		{Name: "sound", Settings: plan.Values{"rate": "max"}},
	}}
	record, err := j.Run(t.Context())
	if err == nil || len(record.Runs) != 2 || !slices.Equal(record.Failed, []string{"unknown sensor"}) {
		t.Errorf("%d runs, and %q failed: %v", len(record.Runs), record.Failed, err)
	}
}
