package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/bench/gate"
	"github.com/tracekit/tracekit/internal/bench/plan"
	"github.com/tracekit/tracekit/internal/bench/result"
	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/broker/auth"
	"github.com/tracekit/tracekit/internal/input"
	"github.com/tracekit/tracekit/internal/remote"
	"github.com/tracekit/tracekit/replay"
)

// Request is all that a user asks of a benchmark: one run, a plan, a search, or a recorded one of those again.
type Request struct {
	// Dataset is a path or URL. It may be empty if the sensors are synthetic, or if RerunFile names one.
	Dataset string
	Input   input.Options

	// Addresses are the brokers to run on. With none, Access or RerunFile has to name one.
	Addresses []string
	Access    *auth.Access
	// Via is the address of a broker in between, and ViaConfig is the file with its client properties.
	Via, ViaConfig string
	TopicPrefix    string
	KeepTopics     bool

	// At most one of these files may be named. Settings and Repeats, where set, win over what it says.
	PlanFile, RerunFile string
	Settings            plan.Values
	Repeats             int

	// FindMax searches for the highest rate that keeps to the last of the Gates' bounds, which are then no gates.
	FindMax bool
	Gates   gate.Settings

	// Progress is told how far a run has come. EndProgress is called after each run, and after a download.
	Progress    func(replay.Progress)
	EndProgress func()
	// Finished is told of each run of a series or search, with a label that says which it was.
	Finished   func(label string, r *result.Result)
	Note, Warn func(string)
}

// Job is a request whose files have been read.
type Job struct {
	request Request
	plan    *plan.Plan
	gates   *gate.Gates
	bound   result.Bound      // It is what a search keeps to.
	dataset *datasets.Dataset // It is opened when the first case needs it.
}

// NewJob gives every kind of request the form of a plan, and checks that.
func NewJob(r Request) (*Job, error) {
	p, err := r.readPlan()
	if err != nil {
		return nil, err
	}
	if err := p.Override(r.Settings); err != nil {
		return nil, broker.Misuse(err)
	}
	p.Repeats = cmp.Or(r.Repeats, p.Repeats)
	if len(r.Addresses) == 0 {
		r.Addresses = []string{""} // The client properties may name one.
	}
	if err := r.check(p); err != nil {
		return nil, broker.Misuse(err)
	}
	j := &Job{request: r, plan: p, bound: DefaultBound}
	if r.FindMax && len(r.Gates.Bounds) > 0 {
		j.bound = r.Gates.Bounds[len(r.Gates.Bounds)-1]
		r.Gates.Bounds = nil
	}
	j.gates, err = gate.Load(r.Gates, r.FindMax)
	if err != nil {
		return nil, err
	}
	return j, nil
}

func (r *Request) readPlan() (*plan.Plan, error) {
	switch {
	case r.PlanFile != "" && r.RerunFile != "":
		return nil, broker.Misuse(errors.New("give --plan or --rerun, not both"))
	case r.PlanFile != "":
		return plan.Read(r.PlanFile)
	case r.RerunFile != "":
		return r.readRerun()
	case r.Dataset != "" && r.Settings["synthetic"] != "":
		return nil, broker.Misuse(errors.New("name a dataset or give --synthetic, not both"))
	}
	return plan.Single("", plan.Values{}), nil
}

func (r *Request) check(p *plan.Plan) error {
	runs := min(p.Repeats, plan.MaxRuns+1) * len(p.Cases) * len(r.Addresses) // The min keeps it from overflowing.
	switch {
	case runs > plan.MaxRuns:
		return fmt.Errorf("that is more than the limit of %s runs: use fewer cases or repeats",
			words.Number(plan.MaxRuns))
	case r.FindMax && runs > 1:
		return errors.New("--find-max searches once, with one set of settings, on one broker")
	case r.FindMax && p.Cases[0].Settings["messages"] != "":
		return errors.New("each step of --find-max lasts for --duration: leave out --messages")
	}
	return nil
}

// Run makes the runs, and applies any gates. Beside an error it returns the record of the runs that were made, if any.
func (j *Job) Run(ctx context.Context) (*result.Record, error) {
	defer j.closeDataset()
	record, err := j.runAll(ctx)
	return record, j.gates.Apply(record, err)
}

func (j *Job) runAll(ctx context.Context) (*result.Record, error) {
	if j.request.FindMax {
		return j.search(ctx)
	}
	runs, err := j.prepareAll(ctx)
	if err != nil {
		return nil, err
	}
	if len(runs) > 1 || j.plan.Repeats > 1 || j.request.PlanFile != "" {
		return j.runSeries(ctx, plan.Interleave(runs, j.plan.Repeats))
	}
	r, err := j.runOne(ctx, runs[0])
	if r == nil {
		return nil, err
	}
	return result.NewRecord(r), errors.Join(err, checkDelivery(r))
}

// namedRun is one case on one broker.
type namedRun struct {
	name   string
	config Config
}

// prepareAll checks every case on every broker, so that a mistake in the last shows before the first is run.
func (j *Job) prepareAll(ctx context.Context) ([]namedRun, error) {
	var runs []namedRun
	for i, c := range j.plan.Cases {
		for _, address := range j.request.Addresses {
			config, err := j.prepare(ctx, c.Settings, address)
			if c.Name != "" && errors.As(err, new(broker.UsageError)) {
				return nil, fmt.Errorf("%s: %w", c.Name, err)
			}
			if err != nil {
				return nil, err
			}
			runs = append(runs, namedRun{c.Name, config})
			// The recorded plan gets the defaults too, unless they differ from broker to broker.
			if len(j.request.Addresses) == 1 {
				j.plan.Cases[i].Settings = config.Setup.Settings
			}
		}
	}
	if j.request.Dataset != "" && j.dataset == nil {
		j.request.Note("every case has synthetic sensors, so " + j.request.Dataset + " is not used")
	}
	return runs, nil
}

// prepare returns the configuration of one run. It checks all that it can without connecting to a broker.
func (j *Job) prepare(ctx context.Context, given plan.Values, address string) (Config, error) {
	r := &j.request
	s, stored, err := plan.Resolve(given)
	if err != nil {
		return Config{}, broker.Misuse(err)
	}
	c := Config{
		Options:    s.Replay,
		Publishers: s.Publishers, Subscribers: s.Subscribers, Consumers: s.Consumers, Split: s.Split,
		Warmup: s.Warmup, Drain: s.Drain, KeepTopics: r.KeepTopics,
		Setup: result.Setup{Settings: stored},
	}
	c.Options.TopicPrefix = r.TopicPrefix
	c.Options.Progress = r.Progress
	c.Options.Warn = r.Warn
	if err := r.openBrokers(&c, address, s.Broker); err != nil {
		return Config{}, err
	}
	if s.Synthetic > 0 {
		c.Source, err = Synthetic{Count: s.Synthetic, Hertz: s.SensorRate, Bytes: s.SensorBytes}.Prepare(&c.Options)
		if err != nil {
			return Config{}, broker.Misuse(err)
		}
	}
	if err := c.Check(); err != nil {
		return Config{}, broker.Misuse(err)
	}
	if c.Source == nil {
		if err := j.openDataset(ctx); err != nil {
			return Config{}, err
		}
		c.Source = j.dataset
		c.Setup.Dataset = remote.Name(r.Dataset)
		c.Setup.Digest = j.dataset.Manifest().Digest
		if j.dataset.Manifest().IsReal() && given["max-skew"] == "" {
			delete(stored, "max-skew") // Real data has a default of its own, which a rerun must get too.
		}
	}
	return c, nil
}

// openBrokers sets a run's brokers, and refuses what they cannot do.
func (r *Request) openBrokers(c *Config, address string, settings broker.Settings) (err error) {
	settings.Access = r.Access
	settings.Note = r.Note
	settings.Warn = r.Warn
	c.To, err = broker.OpenRequired("to", address, settings, &c.Options)
	if err != nil {
		return err
	}
	if err := broker.CheckHeaders(c.To); err != nil {
		return err
	}
	if c.Split > 1 {
		if err := c.To.Kind().Require(broker.Split); err != nil {
			return err
		}
	}
	if c.Subscribers > 1 {
		c.To = broker.ForEveryReader(c.To)
		if broker.Queues(c.To) {
			return broker.Misuse(errors.New("a queue gives a message to one reader, so --subscribers needs as=topic"))
		}
	}
	c.Options.SchemaRegistry = ""              // A benchmark leaves nothing behind, so it registers no schema.
	maps.Copy(c.Setup.Settings, c.To.Tuning()) // Some of these may have come from the client properties.
	if r.Via != "" || r.ViaConfig != "" {
		c.Via, err = broker.OpenRequired("via", r.Via, settings.ForSecond(r.ViaConfig, r.Via == address), nil)
	}
	return err
}

func (j *Job) openDataset(ctx context.Context) (err error) {
	r := &j.request
	if j.dataset != nil {
		return nil
	}
	if r.Dataset == "" {
		return broker.Misuse(errors.New("name a dataset, or make up sensors with --synthetic N"))
	}
	defer r.EndProgress()
	options := r.Input
	options.CheckRows = true // The result passes the digest on.
	j.dataset, err = input.Open(ctx, r.Dataset, options)
	if err != nil && r.RerunFile != "" {
		return fmt.Errorf("%w\nThe result needs the dataset %s: name where it is now, after bench", err, options.Digest)
	}
	return err
}

func (j *Job) closeDataset() {
	if j.dataset != nil {
		_ = j.dataset.Close() // It was only read.
	}
}

func (j *Job) runOne(ctx context.Context, run namedRun) (*result.Result, error) {
	defer j.request.EndProgress()
	r, err := Run(ctx, run.config)
	if r != nil {
		r.Name = run.name
	}
	return r, err
}

// checkDelivery returns an error if the broker has lost what it had acknowledged.
func checkDelivery(r *result.Result) error {
	if lost := r.LostAfterAck(); lost > 0 {
		return fmt.Errorf("%s acknowledged but never delivered: if the broker was only slow, allow more with --drain",
			words.Count(lost, "message"))
	}
	return nil
}
