package demo

import (
	"context"
	"errors"
	"path/filepath"
	"sync"
	"time"

	"github.com/tracekit/tracekit/internal/twin"
	"github.com/tracekit/tracekit/replay"
)

const (
	liveMemory = 64 << 20
	// queueBegins skips the empty road, so that there is soon something to see.
	queueBegins = 4 * time.Minute
)

// Live replays the bundled dataset onto an embedded broker, lap after lap, for as long as runTwin runs.
// runTwin gets the settings of a twin for that broker, and a context that ends if the replay fails.
func (f Folder) Live(ctx context.Context, runTwin func(context.Context, twin.Config) error) error {
	dataset, err := f.Bundled()
	if err != nil {
		return err
	}
	defer dataset.Close()
	rate, err := replay.ParseRate("10x")
	if err != nil {
		return err
	}
	c := twin.Config{Margin: twin.DefaultMargin, Timeout: twin.DefaultTimeout, Manifest: dataset.Manifest()}
	if err := c.ReadGeofences(filepath.Join(string(f), "areas.geojson")); err != nil {
		return err
	}
	b, sink, stopBroker, err := startBroker(ctx, liveMemory)
	if err != nil {
		return err
	}
	defer stopBroker()
	c.Broker = b

	playing, stop := context.WithCancelCause(ctx)
	var player sync.WaitGroup
	defer player.Wait()
	defer stop(nil)
	player.Go(func() {
		options := replay.Options{Rate: rate, Laps: replay.Forever, Begin: queueBegins}
		_, err := replay.Run(playing, dataset, sink, options)
		stop(err)
	})
	if err := runTwin(playing, c); err != nil {
		return err
	}
	if cause := context.Cause(playing); !errors.Is(cause, context.Canceled) {
		return cause
	}
	return nil
}
