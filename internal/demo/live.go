package demo

import (
	"context"
	"path/filepath"
	"sync"
	"time"

	"github.com/tracekit/tracekit/internal/broker/embedded"
	"github.com/tracekit/tracekit/internal/broker/kafka"
	"github.com/tracekit/tracekit/internal/twin"
	"github.com/tracekit/tracekit/internal/twin/geofence"
	"github.com/tracekit/tracekit/replay"
)

const (
	liveMemory = 64 << 20
	// queueBegins skips the empty road, so that there is soon something to see.
	queueBegins = 4 * time.Minute
)

// Live replays the bundled dataset onto an embedded broker, lap after lap, and
// returns a twin's settings for it. fail is told if the replay ends; done ends it.
func (f Folder) Live(ctx context.Context, fail func(error)) (c twin.Config, done func(), err error) {
	c = twin.Config{Margin: twin.DefaultMargin, Timeout: twin.DefaultTimeout}
	dataset, err := f.Bundled()
	if err != nil {
		return c, nil, err
	}
	if c.Areas, err = geofence.Read(filepath.Join(string(f), "areas.geojson")); err != nil {
		return c, nil, err
	}
	b, err := embedded.Start("127.0.0.1:0", liveMemory)
	if err != nil {
		return c, nil, err
	}
	c.Broker, c.Manifest = kafka.Config{Brokers: b.Address()}, dataset.Manifest()
	sink, err := c.Broker.Publisher(ctx)
	if err != nil {
		b.Close()
		return c, nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	var playing sync.WaitGroup
	playing.Go(func() {
		rate, _ := replay.ParseRate("10x")
		_, err := replay.Run(ctx, dataset, sink, replay.Options{Rate: rate, Laps: replay.Forever, Begin: queueBegins})
		fail(err)
	})
	return c, func() { stop(); playing.Wait(); sink.Close(); b.Close() }, nil
}
