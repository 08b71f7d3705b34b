package main

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/pkg/browser"

	"github.com/tracekit/tracekit/internal/demo"
	"github.com/tracekit/tracekit/internal/twin"
)

// runLiveDemo needs no SUMO: it plays the bundled capture.
func runLiveDemo(ctx context.Context, out *console, dir, listen string) error {
	folder, err := demo.Unpack(dir)
	if err != nil {
		return err
	}
	playing, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	config, done, err := folder.Live(playing, stop)
	if err != nil {
		return err
	}
	defer done()
	if config.Listener, err = twin.Listen(ctx, listen); err != nil {
		return err
	}
	config.Ready = func() {
		out.print("A twin of the demo's motorway, at ten times real time, until Ctrl-C:\n\n  %s\n", pageURL(config.Listener))
		if out.terminal {
			browser.Stdout, browser.Stderr = io.Discard, io.Discard
			go func() { _ = browser.OpenURL(pageURL(config.Listener)) }() // without one, the address above will do
		}
	}
	err = runTwin(playing, out, config, false)
	if failure := context.Cause(playing); !errors.Is(failure, context.Canceled) {
		return cmp.Or(err, failure)
	}
	return err
}
