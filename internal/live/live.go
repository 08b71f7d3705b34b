// Package live publishes a capture while it is recorded. It joins capture and replay, which know nothing of each other.
package live

import (
	"context"
	"errors"

	"github.com/tracekit/tracekit/capture"
	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

// Capture is capture.Run that also sends each row to a sink. The summary is nil if sending never began.
func Capture(
	ctx context.Context, options capture.Options, sink replay.Sink, sending replay.Options,
) (*datasets.Dataset, *replay.Summary, error) {
	var sender *replay.Live
	options.Started = func(m *schema.Manifest) (err error) {
		sender, err = replay.StartLive(ctx, m, sink, sending)
		return err
	}
	options.Batch = func(b *schema.Batch) error { return sender.Write(b) }
	dataset, err := capture.Run(ctx, options)
	if sender == nil {
		return dataset, nil, err
	}
	summary, sendErr := sender.Close()
	if !errors.Is(err, sendErr) { // Otherwise it is what has ended the capture.
		err = errors.Join(err, sendErr)
	}
	return dataset, &summary, err
}
