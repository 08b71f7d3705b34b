package main

import (
	"context"
	"errors"
	"os/signal"
	"syscall"

	"github.com/tracekit/tracekit/capture"
	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

// captureLive publishes while it records. The summary is nil if sending never began.
func captureLive(ctx context.Context, options capture.Options, s *sending) (*datasets.Dataset, *replay.Summary, error) {
	sink, disconnect, err := s.connect(ctx, false)
	if err != nil {
		return nil, nil, err
	}
	defer disconnect()
	signal.Ignore(syscall.SIGPIPE) // a reader that leaves must not cost the open parts

	var live *replay.Live
	options.Started = func(m *schema.Manifest) (err error) {
		live, err = replay.StartLive(ctx, m, sink, s.options)
		return err
	}
	options.Batch = func(b *schema.Batch) error { return live.Write(b) }
	dataset, err := capture.Run(ctx, options)
	if live == nil {
		return dataset, nil, err
	}
	summary, sendErr := live.Close()
	if !errors.Is(err, sendErr) {
		err = errors.Join(err, sendErr)
	}
	return dataset, &summary, err
}
