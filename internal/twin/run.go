package twin

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"strconv"
	"time"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/twin/geofence"
	"github.com/tracekit/tracekit/internal/wire"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

const (
	tickInterval  = 250 * time.Millisecond
	ticksPerFlush = 20
	// staleHint is how many stale messages, if they are a tenth, suggest that time has gone back.
	staleHint = 1000
	// idleHint is how many messages with no event suggest that the areas are elsewhere.
	idleHint = 20_000
)

// Config is a twin with its broker and its outputs.
type Config struct {
	Broker broker.Broker
	Prefix string
	// Group, on Kafka, shares the partitions among the twins of that name.
	Group string

	Areas   *geofence.Areas // may be nil
	Margin  float64
	Timeout time.Duration

	Listener net.Listener
	Manifest *schema.Manifest // may be nil
	Roads    Roads            // may be nil
	// Redis and Snapshots are optional.
	Redis, Snapshots string
	SnapshotEvery    time.Duration

	// Ready is called once messages are being read, and Progress several times a second from then on.
	Ready    func()
	Progress func(Status)
	Warn     func(string)
}

// runner connects a twin to its broker and its outputs.
type runner struct {
	config       Config
	twin         *Twin
	output       *output
	shared       *sharedCounts
	snapshots    *snapshots
	elsewhere    []int // the other instances' counts, by area
	redisIsAway  bool
	outputIsLate bool
}

// Run reads the topics from their start until ctx ends, which is no error.
func Run(ctx context.Context, c Config) (status Status, err error) {
	c.Areas = cmp.Or(c.Areas, new(geofence.Areas))
	// A failure is kept apart from ctx, so that one which comes after Ctrl-C still counts.
	alive, fail := context.WithCancelCause(context.WithoutCancel(ctx))
	defer fail(nil)
	r := &runner{config: c}
	defer r.close()
	if err := r.open(ctx); err != nil {
		return status, err
	}
	server := &http.Server{Handler: r.handler(alive), ReadHeaderTimeout: 10 * time.Second}
	go func() { fail(server.Serve(c.Listener)) }()
	defer server.Close()

	s := broker.Subscription{Group: c.Group, FromStart: true, Handle: r.handle, Fail: fail}
	s.Rebuild = func(assigned map[int][]int32) { r.twin.Reset(assigned[int(schema.Probes)]) }
	for _, topic := range wire.Topics {
		s.Topics = append(s.Topics, c.Prefix+topic)
	}
	stop, err := c.Broker.Subscribe(ctx, s)
	if err != nil {
		return status, err
	}
	c.Ready()
	for ticks := 1; ctx.Err() == nil && alive.Err() == nil; ticks++ {
		time.Sleep(tickInterval)
		if err := r.tick(time.Now(), ticks%ticksPerFlush == 0); err != nil {
			fail(err)
		}
	}
	r.twin.Finish()
	status = r.twin.Status() // Leaving the group will take the state away.
	stop()
	err = context.Cause(alive)
	if err == nil {
		tickErr := r.tick(time.Now(), true)
		awaitErr := r.output.await(0)
		err = cmp.Or(tickErr, awaitErr)
	}
	status.Counters = r.twin.Status().Counters
	return status, err
}

// open makes the twin and opens its outputs. After a failure, close must still be called.
func (r *runner) open(ctx context.Context) (err error) {
	c := r.config
	settings := Settings{
		Areas: c.Areas, Margin: c.Margin, Timeout: c.Timeout, SnapshotEvery: c.SnapshotEvery,
		OnEvent: func(e Event) { r.output.add(toEvents, e.VehicleID, e) },
		OnAlert: func(a Alert) { r.output.add(toAlerts, a.Subject, a) },
	}
	if c.Manifest != nil {
		settings.LoopPeriod = duration(c.Manifest.Sensors.PeriodOf(schema.Loops))
	}
	if c.Snapshots != "" {
		r.snapshots, err = newSnapshots(c.Snapshots, c.Areas.All, c.SnapshotEvery)
		if err != nil {
			return err
		}
		settings.OnSnapshot = r.snapshots.add
		if earlier, _ := filepath.Glob(filepath.Join(c.Snapshots, "counts-*.parquet")); len(earlier) > 0 {
			c.Warn(c.Snapshots + " holds snapshots already: " +
				"those of the same partition and time are replaced, and the rest stay")
		}
	}
	r.twin = New(settings)
	if c.Redis != "" {
		r.shared, err = dialRedis(ctx, c.Redis, c.Prefix, c.Areas.All)
		if err != nil {
			return err
		}
	}
	r.output, err = openOutput(ctx, c.Broker, c.Prefix)
	if err != nil || r.shared == nil {
		return err
	}
	return r.dropOldShares(ctx)
}

// dropOldShares clears an earlier run's counts from Redis, except those that other twins of the group may be keeping.
func (r *runner) dropOldShares(ctx context.Context) error {
	partitions, topic := 0, r.config.Prefix+wire.Topics[schema.Probes]
	if r.config.Group != "" {
		described, err := r.config.Broker.Describe(ctx, []string{topic})
		if err != nil {
			return err
		}
		partitions, _ = strconv.Atoi(described.Topics[topic]["partitions"])
	}
	return r.shared.dropFrom(partitions)
}

func (r *runner) close() {
	if r.shared != nil {
		r.shared.client.Close()
	}
	if r.output != nil {
		r.output.publisher.Close()
	}
}

func (r *runner) handle(messages []replay.Message) error {
	handleErr := r.twin.Handle(messages)
	r.publish()
	awaitErr := r.output.await(maxUnsettled)
	return cmp.Or(handleErr, awaitErr)
}

func (r *runner) publish() {
	r.twin.mu.Lock()
	defer r.twin.mu.Unlock()
	r.output.send()
}

// exchangeCounts stores our counts in Redis and gets the others'. It warns once for each outage.
func (r *runner) exchangeCounts() {
	elsewhere, err := r.shared.exchange(r.twin.Counts())
	if err == nil {
		r.elsewhere = elsewhere
	} else if !r.redisIsAway {
		r.config.Warn(fmt.Sprintf("the counts in Redis at %s are out of date from %s until it takes them again: %v",
			r.shared.client.Address(), time.Now().Format(time.TimeOnly), err))
	}
	r.redisIsAway = err != nil
}

// checkOutput warns once each time that acknowledgements stop, and fails if they stay away for maxDelay.
func (r *runner) checkOutput() error {
	_, late := r.output.check(replay.DefaultTimeout)
	if _, err := r.output.check(maxDelay); err != nil {
		return err
	}
	if late != nil && !r.outputIsLate {
		r.config.Warn(fmt.Sprintf("at %s %v; waiting for up to %s",
			time.Now().Format(time.TimeOnly), late, maxDelay))
	}
	r.outputIsLate = late != nil
	return nil
}

func (r *runner) tick(now time.Time, flush bool) error {
	if r.shared != nil {
		r.exchangeCounts()
	}
	r.twin.Tick(now, r.elsewhere)
	r.publish()
	if err := r.checkOutput(); err != nil {
		return err
	}

	status := r.twin.Status()
	r.config.Progress(status)
	r.warnAbout(status)
	if flush && r.snapshots != nil {
		return r.snapshots.flush()
	}
	return nil
}

// warnAbout names what the counters suggest is wrong with the input.
func (r *runner) warnAbout(status Status) {
	if status.Misdated > 0 {
		r.config.Warn("some messages are dated ahead of those that follow: check the senders' clocks")
	}
	if status.Malformed > 0 {
		r.config.Warn("some messages are malformed, and are counted and skipped; the twin reads --format json")
	}
	if status.Stale > staleHint && 10*status.Stale > status.Messages {
		r.config.Warn("many messages are older than what is known, " +
			"as when the topics hold two replays or were filled round-robin: " +
			"replay under a new --topic-prefix, by sensor or by key")
	}
	if len(r.config.Areas.All) > 0 && status.Events == 0 && status.Messages > idleHint && status.Vehicles > 0 {
		r.config.Warn("no vehicle has entered any area so far: check that the areas lie on the roads")
	}
}
