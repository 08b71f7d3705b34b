package bench

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tracekit/tracekit/internal/bench/plan"
	"github.com/tracekit/tracekit/internal/bench/result"
	"github.com/tracekit/tracekit/internal/broker"
)

// readRerun returns the plan that repeats a result file. Where the request names no dataset, broker or bound, it
// takes those from the file too.
func (r *Request) readRerun() (*plan.Plan, error) {
	record, err := result.Read(r.RerunFile)
	if err != nil {
		return nil, err
	}
	p, err := record.Plan()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.RerunFile, err)
	}
	if record.Search != nil {
		r.FindMax = true
		if len(r.Gates.Bounds) == 0 {
			r.Gates.Bounds = []result.Bound{cmp.Or(record.Search.Bound, DefaultBound)}
		}
	}
	runs := record.All()
	if otherKind(r.Addresses, runs[0].Broker.Address) {
		// One kind of broker records its defaults unasked, and another kind would refuse them.
		for _, c := range p.Cases {
			maps.DeleteFunc(c.Settings, broker.IsDefault)
		}
	}
	for _, run := range runs {
		if run.Digest != "" && r.Input.Digest == "" {
			r.Dataset = cmp.Or(r.Dataset, run.Dataset)
			r.Input.Digest = run.Digest
		}
	}
	if err := r.takeBrokers(runs); err != nil {
		return nil, err
	}
	return p, nil
}

// otherKind reports whether any of the addresses is another kind of broker's than the recorded one.
func otherKind(addresses []string, recorded string) bool {
	kindOf := func(address string) *broker.Kind {
		kind, _ := broker.KindOf(address) // An unknown scheme is refused when the broker is opened.
		return kind
	}
	return slices.ContainsFunc(addresses, func(address string) bool { return kindOf(address) != kindOf(recorded) })
}

// takeBrokers takes the recorded addresses, but only if the request has no address and no credentials.
// The file may be anybody's, and must not decide where a password goes.
func (r *Request) takeBrokers(runs []*result.Result) error {
	properties, err := r.Access.Properties()
	if err != nil {
		return err
	}
	useRecorded := len(r.Addresses) == 0 && len(properties) == 0
	for _, run := range runs {
		if useRecorded && !slices.Contains(r.Addresses, run.Broker.Address) {
			r.Addresses = append(r.Addresses, run.Broker.Address)
			r.Note("running on " + run.Broker.Address + ", as recorded; --to names another broker")
		}
		if run.Via == nil || r.Via != "" {
			continue
		}
		if !useRecorded || r.ViaConfig != "" {
			return broker.Misuse(errors.New("that run went through a relay: name its broker with --via"))
		}
		r.Via = run.Via.Address
	}
	return nil
}
