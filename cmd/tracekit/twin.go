package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/remote"
	"github.com/tracekit/tracekit/internal/setting"
	"github.com/tracekit/tracekit/internal/twin"
	"github.com/tracekit/tracekit/replay"
)

// twinFlags holds the flags of twin.
type twinFlags struct {
	out                        *console
	config                     twin.Config
	from                       destination
	geofences, dataset, listen string
	asJSON                     bool
}

func twinCommand(out *console) *cobra.Command {
	f := &twinFlags{
		out:    out,
		config: twin.Config{Margin: twin.DefaultMargin, Timeout: twin.DefaultTimeout, SnapshotEvery: 10 * time.Second},
		from:   newDestination(out),
	}
	c := &f.config
	cmd := &cobra.Command{
		Use:   "twin --from HOST:PORT",
		Short: "Run a small digital twin on a replay's topics, with geofences and a live page",
		Long:  "Read the topics from their start and keep the state of each vehicle and sensor, until Ctrl-C.",
		Example: "  tracekit twin --from localhost:9092 --geofences areas.geojson --dataset rush-hour\n" +
			"  tracekit twin --from localhost:9092 --geofences areas.geojson " +
			"--redis redis://localhost --snapshots counts",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd.Context()) },
	}
	groupFlags(cmd, "What to read", func(flags *pflag.FlagSet) {
		flags.Var(addressFlag(&f.from.address), "from", "the broker, as for replay's --to")
		flags.StringVar(&c.Prefix, "topic-prefix", "",
			"put `TEXT` before each topic's name, and before the keys in Redis")
		flags.StringVar(&c.Group, "group", "",
			"on Kafka, twins of one `NAME` split the partitions (default: the prefix and "+twin.DefaultGroup+")")
	}, f.from.accessFlags)
	groupFlags(cmd, "Geofences", func(flags *pflag.FlagSet) {
		geofenceFlags(flags, &f.geofences, &c.Timeout)
		flags.Var(parsed(&c.Margin, parseMetres, "METRES", "10"), "margin",
			"how far past a border a vehicle must be; 0 turns it off")
	})
	groupFlags(cmd, "Output", func(flags *pflag.FlagSet) {
		flags.StringVar(&f.listen, "listen", "",
			"serve the page at `HOST:PORT` (default 127.0.0.1:"+twin.DefaultPort+", or any free port)")
		flags.StringVar(&f.dataset, "dataset", "", "put the roads and sensors of this `DATASET` on the map")
		flags.StringVar(&c.Redis, "redis", "", "keep the count of each area in the Redis at `URL`")
		flags.StringVar(&c.Snapshots, "snapshots", "", "write the counts to Parquet files in `DIR`")
		flags.Var(parsed(&c.SnapshotEvery, wholeSeconds, "TIME", "10s"), "snapshot-every",
			"the event time between snapshots")
		flags.BoolVar(&f.asJSON, "json", false, "print the summary as JSON")
	})
	return cmd
}

func (f *twinFlags) run(ctx context.Context) (err error) {
	options := replay.Options{TopicPrefix: f.config.Prefix}
	if err := f.from.resolveBroker("from", &options); err != nil {
		return err
	}
	if err := options.Check(); err != nil {
		return usage(err)
	}
	c := f.config
	if err := c.SetBroker(f.from.broker); err != nil {
		return err
	}
	if err := c.ReadGeofences(f.geofences); err != nil {
		return err
	}
	if f.dataset != "" {
		if err := f.readDataset(ctx, &c); err != nil {
			return err
		}
	}
	c.Listener, err = twin.Listen(ctx, f.listen)
	if err != nil {
		return err
	}
	defer c.Listener.Close()
	c.Ready = func() { f.out.note("reading until Ctrl-C; the page is at " + pageURL(c.Listener)) }
	return runTwin(ctx, f.out, c, f.asJSON)
}

// readDataset gives the twin the dataset's manifest and its roads.
func (f *twinFlags) readDataset(ctx context.Context, c *twin.Config) error {
	in := newDatasetArg(f.out)
	in.options.Remote.ManifestOnly = true
	dataset, err := in.open(ctx, f.dataset)
	if err != nil {
		return err
	}
	defer dataset.Close()
	c.Manifest = dataset.Manifest()
	if c.Manifest.IsReal() {
		return fmt.Errorf("%s is real data, and the twin reads only simulated sensors: "+
			"name a dataset that tracekit capture wrote", in.name)
	}
	c.Roads, err = twin.DatasetRoads(ctx, dataset)
	switch { // The roads are not worth a failure, nor the download of a whole dataset.
	case err == nil:
	case remote.IsURL(f.dataset) && isFolder(dataset.Path()):
		f.out.note("of a folder at a URL the twin fetches only the manifest: for roads, name a pack or a local copy")
	default:
		f.out.warn(fmt.Sprintf("the map will have no roads: %v", err))
	}
	return nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func geofenceFlags(flags *pflag.FlagSet, path *string, timeout *time.Duration) {
	flags.StringVar(path, "geofences", "", "the areas, a GeoJSON `FILE`")
	flags.Var(positiveTimeFlag(timeout), "timeout", "a vehicle has left this long after its last fix")
}

func parseMetres(text string) (float64, error) {
	metres, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(text, "m")), 64)
	inRange := metres >= 0 && metres <= 10_000
	if err != nil || !inRange {
		return 0, errors.New("write metres, from 0 to 10000")
	}
	return metres, nil
}

func wholeSeconds(text string) (time.Duration, error) {
	d, err := setting.PositiveTime(text)
	if err == nil && d%time.Second != 0 {
		err = errors.New("it must be whole seconds")
	}
	return d, err
}

func pageURL(listener net.Listener) string { return "http://" + listener.Addr().String() + "/" }

func runTwin(ctx context.Context, out *console, c twin.Config, asJSON bool) error {
	collectSooner()
	c.Warn = out.warn
	c.Progress = func(s twin.Status) {
		out.progress(-1, false, func(time.Duration) string {
			return fmt.Sprintf("%s, %s, %s, %s",
				words.Count(s.Messages, "message"), words.Count(s.Vehicles, "probe"),
				words.Count(s.Events, "event"), words.Count(s.Alerts, "alert"))
		})
	}
	s, err := twin.Run(ctx, c)
	switch {
	case err != nil:
		return err
	case asJSON:
		return out.printJSON(s)
	}
	out.print("Read %s, of which %s malformed and %s stale. Published %s and %s.",
		words.Count(s.Messages, "message"), words.Number(s.Malformed), words.Number(s.Stale),
		words.Count(s.Events, "event"), words.Count(s.Alerts, "alert"))
	return nil
}
