package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/bench"
	"github.com/tracekit/tracekit/internal/bench/plan"
	"github.com/tracekit/tracekit/internal/bench/result"
	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/broker/auth"
)

const (
	searchDuration = "5s"
	searchStart    = 1000
)

// benching holds the flags of bench that say where and how often to run.
type benching struct {
	*resultOutput
	in                  *datasetArg
	access              *auth.Access
	addresses           []string
	via, viaConfig      string
	topicPrefix         string
	keepTopics, findMax bool
	bound               result.Bound
	planFile, rerunFile string
	repeats             int
	given               plan.Values

	datasetName string
	dataset     *datasets.Dataset
}

func benchCommand(out *console) *cobra.Command {
	b := &benching{resultOutput: &resultOutput{out: out}, in: newCheckedDatasetArg(out), access: new(auth.Access)}
	cmd := &cobra.Command{
		Use:   "bench [DATASET] --to HOST:PORT",
		Short: "Replay, read back, and measure a broker's throughput, latency and delivery",
		Long: "Replay into topics of its own, read them back, and remove them.\n" +
			"With no --rate, --duration or --messages, it sends " + defaultBenchDuration + " in real time.",
		Example: "  tracekit bench rush-hour --to localhost:9092 --rate 60x --compression zstd -o zstd.json\n" +
			"  tracekit bench --synthetic 1000 --publishers 1000 --to localhost:9092\n" +
			"  tracekit bench rush-hour --to localhost:9092 --find-max --bound p99:50ms\n" +
			"  tracekit bench rush-hour --to localhost:9092 --plan examples/study.yaml -o study.json\n" +
			"  tracekit bench --rerun zstd.json",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			b.datasetName = args[0]
			return oneArgument("a dataset")(cmd, args)
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return b.run(cmd.Context()) },
	}
	groupFlags(cmd, "Brokers", b.brokerFlags, accessFlags(b.access))
	groupFlags(cmd, "Runs and results", b.seriesFlags, b.flags, b.in.flags)
	for _, group := range newExperiment(out).groups() {
		groupFlags(cmd, group.title, group.add)
	}
	b.given = recordSettings(cmd.Flags())
	return cmd
}

func (b *benching) brokerFlags(flags *pflag.FlagSet) {
	flags.Func("to", "the `BROKER`, as for replay; repeat it to run on each of several", func(text string) (err error) {
		if text, err = parseAddress(text); !slices.Contains(b.addresses, text) {
			b.addresses = append(b.addresses, text)
		}
		return err
	})
	flags.Var(addressFlag(&b.via), "via", "send all but the loops through this broker, and relay them")
	flags.StringVar(&b.viaConfig, "via-config", "", "read that broker's client properties from `FILE`")
	flags.StringVar(&b.topicPrefix, "topic-prefix", "", "put `TEXT` before the names of the run's topics and groups")
	flags.BoolVar(&b.keepTopics, "keep-topics", false, "leave the run's topics, to look into them")
}

func (b *benching) seriesFlags(flags *pflag.FlagSet) {
	flags.StringVar(&b.planFile, "plan", "", "run the cases in `FILE`; flags win over its settings")
	flags.Var(parsed(&b.repeats, parseCount, "N", ""), "repeats", "run each case N times, by turns, and give medians")
	flags.StringVar(&b.rerunFile, "rerun", "", "repeat what the result `FILE` records; flags win")
	flags.BoolVar(&b.findMax, "find-max", false, "search for the highest rate that keeps to --bound")
	flags.Var(parsed(&b.bound, result.ParseBound, "BOUND", ""), "bound", "a latency from the due time (default p99:100ms)")
}

func (b *benching) run(ctx context.Context) error {
	p, err := b.plan()
	if err != nil {
		return err
	}
	if err := b.check(); err != nil {
		return err
	}
	defer func() {
		if b.dataset != nil {
			_ = b.dataset.Close() // it was only read
		}
	}()
	if len(b.addresses) == 0 {
		b.addresses = []string{""} // --config may name one
	}
	if b.findMax {
		return b.search(ctx, p)
	}
	var trials []trial
	for i, t := range p.Cases {
		for _, address := range b.addresses {
			config, err := b.configure(ctx, t, address)
			if err != nil {
				return err
			}
			if trials = append(trials, trial{t.Name, config}); len(b.addresses) == 1 {
				p.Cases[i].Settings = config.Setup.Settings // with the defaults
			}
		}
	}
	if b.datasetName != "" && b.dataset == nil {
		b.out.note("every case has synthetic sensors, so " + b.datasetName + " is not used")
	}
	if len(trials)*p.Repeats == 1 && b.planFile == "" {
		res, err := b.runOne(ctx, trials[0])
		if res == nil {
			return err
		}
		return errors.Join(err, b.write(result.NewRecord(res)), vanished(res))
	}
	return b.runSeries(ctx, p, plan.Interleave(trials, p.Repeats))
}

// plan gives every kind of call the form of a plan, with the command line's settings in it.
func (b *benching) plan() (p *plan.Plan, err error) {
	switch {
	case b.planFile != "" && b.rerunFile != "":
		return nil, usage(errors.New("give --plan or --rerun, not both"))
	case b.planFile != "":
		p, err = plan.Read(b.planFile, func(name, value string) error { return newExperiment(b.out).set(name, value) })
	case b.rerunFile != "":
		p, err = b.recordedPlan()
	case b.datasetName != "" && b.given["synthetic"] != "":
		return nil, usage(errors.New("name a dataset or give --synthetic, not both"))
	default:
		p = &plan.Plan{Repeats: 1, Cases: []plan.Case{{Settings: plan.Values{}}}}
	}
	if err != nil {
		return nil, err
	}
	for name := range b.given {
		if slices.Contains(p.Varied, name) {
			return nil, usage(fmt.Errorf("the cases differ in %s, which --%s would undo: leave it out", name, name))
		}
	}
	for _, t := range p.Cases {
		maps.Copy(t.Settings, b.given)
	}
	p.Repeats = cmp.Or(b.repeats, p.Repeats)
	switch runs := min(p.Repeats, plan.MaxRuns+1) * len(p.Cases) * max(len(b.addresses), 1); {
	case runs > plan.MaxRuns:
		return nil, usage(fmt.Errorf("that is more than the limit of %s runs: use fewer cases or repeats", words.Number(plan.MaxRuns)))
	case b.findMax && runs > 1:
		return nil, usage(errors.New("--find-max searches once, with one set of settings, on one broker"))
	case b.findMax && p.Cases[0].Settings["messages"] != "":
		return nil, usage(errors.New("each step of --find-max lasts for --duration: leave out --messages"))
	case !b.findMax && b.bound != result.Bound{}:
		return nil, usage(errors.New("--bound goes with --find-max"))
	}
	return p, nil
}

// recordedPlan also takes the dataset and the brokers from the record, where the command line names none.
func (b *benching) recordedPlan() (*plan.Plan, error) {
	record, err := result.Read(b.rerunFile)
	if err != nil {
		return nil, err
	}
	p, err := record.Plan()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", b.rerunFile, err)
	}
	if record.Search != nil {
		b.findMax, b.bound = true, cmp.Or(b.bound, record.Search.Bound)
	}
	recorded, _ := broker.KindOf(record.All()[0].Broker.Address) // An unknown scheme is refused when it is opened.
	otherKind := func(address string) bool {
		kind, _ := broker.KindOf(address)
		return kind != recorded
	}
	if slices.ContainsFunc(b.addresses, otherKind) {
		forgetDefaults(p)
	}
	// The file may be anybody's, and must not decide where a password goes.
	settings, err := b.access.Properties()
	trusted := len(b.addresses) == 0 && len(settings) == 0
	for _, r := range record.All() {
		if r.Digest != "" && b.in.options.Digest == "" {
			b.datasetName, b.in.options.Digest = cmp.Or(b.datasetName, r.Dataset), r.Digest
		}
		if trusted && !slices.Contains(b.addresses, r.Broker.Address) {
			b.addresses = append(b.addresses, r.Broker.Address)
			b.out.note("running on " + r.Broker.Address + ", as recorded; --to names another broker")
		}
		switch {
		case r.Via == nil || b.via != "":
		case trusted && b.viaConfig == "":
			b.via = r.Via.Address
		default:
			return nil, usage(errors.New("that run went through a relay: name its broker with --via"))
		}
	}
	return p, err
}

// forgetDefaults takes out what one kind of broker has recorded unasked, and another would refuse.
func forgetDefaults(p *plan.Plan) {
	for _, t := range p.Cases {
		maps.DeleteFunc(t.Settings, broker.IsDefault)
	}
}

type trial struct {
	name   string
	config bench.Config
}

// configure checks all that needs no broker.
func (b *benching) configure(ctx context.Context, t plan.Case, address string) (c bench.Config, err error) {
	defer func() {
		if err != nil && t.Name != "" && errors.As(err, new(usageError)) {
			err = fmt.Errorf("%s: %w", t.Name, err)
		}
	}()
	e := newExperiment(b.out)
	e.options.TopicPrefix = b.topicPrefix
	if err := e.apply(t.Settings); err != nil {
		return c, usage(err)
	}
	if c, err = e.prepare(address, b.access); err != nil {
		return c, err
	}
	if b.via != "" || b.viaConfig != "" {
		if c.Via, err = e.second("via", b.via, b.viaConfig); err != nil {
			return c, err
		}
	}
	if c.KeepTopics = b.keepTopics; c.Source != nil {
		return c, usage(c.Check())
	}
	if err := usage(c.Check()); err != nil {
		return c, err
	}
	if err := b.openDataset(ctx); err != nil {
		return c, err
	}
	c.Source, c.Setup.Dataset, c.Setup.Digest = b.dataset, b.in.name, b.dataset.Manifest().Digest
	return c, nil
}

func (b *benching) openDataset(ctx context.Context) (err error) {
	switch {
	case b.dataset != nil:
		return nil
	case b.datasetName == "":
		return usage(errors.New("name a dataset, or make up sensors with --synthetic N"))
	}
	if b.dataset, err = b.in.open(ctx, b.datasetName); err != nil && b.rerunFile != "" {
		return fmt.Errorf("%w\nThe result needs the dataset %s: name where it is now, after bench", err, b.in.options.Digest)
	}
	return err
}
