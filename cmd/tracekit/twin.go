package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/twin"
	"github.com/tracekit/tracekit/internal/twin/geofence"
	"github.com/tracekit/tracekit/replay"
)

const twinGroup = "tracekit-twin"

func twinCommand(out *console) *cobra.Command {
	from, in := newDestination(out), newDatasetArg(out)
	c := twin.Config{Margin: twin.DefaultMargin, Timeout: twin.DefaultTimeout, SnapshotEvery: 10 * time.Second}
	var areas, dataset, listen string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "twin --from HOST:PORT",
		Short: "Run a small digital twin on a replay's topics, with geofences and a live page",
		Long:  "Read the topics from their start and keep the state of each vehicle and sensor, until Ctrl-C.",
		Example: "  tracekit twin --from localhost:9092 --geofences areas.geojson --dataset rush-hour\n" +
			"  tracekit twin --from localhost:9092 --geofences areas.geojson --redis redis://localhost --snapshots counts",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			options := replay.Options{TopicPrefix: c.Prefix}
			if err := cmp.Or(from.resolveBroker("from", &options), usage(options.Check())); err != nil {
				return err
			}
			c.Broker = from.broker
			if kind := c.Broker.Kind(); kind.Has(broker.RebuildingGroups) {
				c.Group = cmp.Or(c.Group, c.Prefix+twinGroup)
			} else if c.Group != "" {
				return kind.Require(broker.RebuildingGroups)
			}
			switch {
			case areas != "":
				if c.Areas, err = geofence.Read(areas); err != nil {
					return err
				}
			case c.Redis != "" || c.Snapshots != "":
				return usage(errors.New("--redis and --snapshots keep counts by area: give --geofences"))
			}
			if in.options.Remote.ManifestOnly = true; dataset != "" {
				d, err := in.open(cmd.Context(), dataset)
				if err != nil {
					return err
				}
				defer d.Close()
				c.Manifest = d.Manifest()
			}
			if c.Listener, err = twin.Listen(cmd.Context(), listen); err != nil {
				return err
			}
			c.Ready = func() { out.note("reading until Ctrl-C; the page is at " + pageURL(c.Listener)) }
			return runTwin(cmd.Context(), out, c, asJSON)
		},
	}
	groupFlags(cmd, "What to read", func(flags *pflag.FlagSet) {
		flags.Var(addressFlag(&from.address), "from", "the broker, as for replay's --to")
		flags.StringVar(&c.Prefix, "topic-prefix", "", "put `TEXT` before each topic's name, and before the keys in Redis")
		flags.StringVar(&c.Group, "group", "", "on Kafka, twins of one `NAME` split the partitions (default: the prefix and "+twinGroup+")")
	}, from.accessFlags)
	groupFlags(cmd, "Geofences", func(flags *pflag.FlagSet) {
		geofenceFlags(flags, &areas, &c.Timeout)
		flags.Var(parsed(&c.Margin, parseMetres, "METRES", "10"), "margin", "how far past a border a vehicle must be; 0 turns it off")
	})
	groupFlags(cmd, "Output", func(flags *pflag.FlagSet) {
		flags.StringVar(&listen, "listen", "", "serve the page at `HOST:PORT` (default 127.0.0.1:"+twin.DefaultPort+", or any free port)")
		flags.StringVar(&dataset, "dataset", "", "put the sensors of this `DATASET` on the map")
		flags.StringVar(&c.Redis, "redis", "", "keep the count of each area in the Redis at `URL`")
		flags.StringVar(&c.Snapshots, "snapshots", "", "write the counts to Parquet files in `DIR`")
		flags.Var(parsed(&c.SnapshotEvery, wholeSeconds, "TIME", "10s"), "snapshot-every", "the event time between snapshots")
		flags.BoolVar(&asJSON, "json", false, "print the summary as JSON")
	})
	return cmd
}

func geofenceFlags(flags *pflag.FlagSet, path *string, timeout *time.Duration) {
	flags.StringVar(path, "geofences", "", "the areas, a GeoJSON `FILE`")
	flags.Var(parsed(timeout, positiveTime, "TIME", twin.DefaultTimeout.String()), "timeout", "a vehicle has left this long after its last fix")
}

func parseMetres(text string) (float64, error) {
	metres, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(text, "m")), 64)
	if err != nil || !(metres >= 0 && metres <= 10_000) {
		return 0, errors.New("write metres, from 0 to 10000")
	}
	return metres, nil
}

func wholeSeconds(text string) (time.Duration, error) {
	d, err := positiveTime(text)
	if err == nil && d%time.Second != 0 {
		err = errors.New("it must be whole seconds")
	}
	return d, err
}

func pageURL(listener net.Listener) string { return "http://" + listener.Addr().String() + "/" }

func runTwin(ctx context.Context, out *console, c twin.Config, asJSON bool) error {
	defer c.Listener.Close()
	collectSooner()
	c.Warn = out.warn
	c.Progress = func(s twin.Status) {
		out.progress(-1, false, func(time.Duration) string {
			return fmt.Sprintf("%s, %s, %s, %s", words.Count(s.Messages, "message"), words.Count(s.Vehicles, "vehicle"), words.Count(s.Events, "event"), words.Count(s.Alerts, "alert"))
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
		words.Count(s.Messages, "message"), words.Number(s.Malformed), words.Number(s.Stale), words.Count(s.Events, "event"), words.Count(s.Alerts, "alert"))
	return nil
}
