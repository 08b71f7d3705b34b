package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tracekit/tracekit/internal/base/loopback"
	"github.com/tracekit/tracekit/internal/base/textfile"
	"github.com/tracekit/tracekit/internal/monitor"
)

const maxTokenBytes = 1 << 16

// listening holds the flags that serve a command's metrics.
type listening struct {
	address, tokenFile string
	// monitor is nil until start has been called.
	monitor *monitor.Monitor
}

func (l *listening) flags(flags *pflag.FlagSet) {
	flags.Func("listen", "serve /metrics and /status at `[HOST:]PORT` (default host: 127.0.0.1)", l.setAddress)
}

func (l *listening) setAddress(text string) error {
	_, port, err := net.SplitHostPort(loopback.Complete(text))
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return errors.New("write a port, or a host and a port, as in 0.0.0.0:9464")
	}
	l.address = text
	return nil
}

func (l *listening) steeringFlags(flags *pflag.FlagSet) {
	flags.Func("listen-token-file", "demand the token in `FILE` for POST /pause, /resume and /rate, "+
		"which need one off loopback (default: $TRACEKIT_LISTEN_TOKEN)", nonEmpty(&l.tokenFile))
}

// start serves a command's monitor. steering may be nil.
func (l *listening) start(ctx context.Context, out *console, command string, steering *monitor.Steering) (
	stop func(), err error,
) {
	token, err := l.token()
	if err != nil {
		return nil, err
	}
	l.monitor = monitor.New(command)
	out.warned = l.monitor.Warned
	server, err := l.monitor.Serve(ctx, monitor.Config{Address: l.address, Steering: steering, Token: token})
	if err != nil {
		return nil, err
	}
	out.note("serving /metrics and /status at " + server.URL())
	if steering != nil && !server.CanSteer() {
		out.note("off loopback, steering needs a token: see --listen-token-file")
	}
	return func() {
		// Ctrl-C may be the usual end of the work. Only one that comes later cuts the wait short.
		if ctx.Err() != nil {
			ctx = context.WithoutCancel(ctx)
		}
		server.Close(ctx, out.note)
	}, nil
}

func (l *listening) token() (string, error) {
	if l.tokenFile == "" {
		return strings.TrimSpace(os.Getenv("TRACEKIT_LISTEN_TOKEN")), nil
	}
	text, err := textfile.Read(l.tokenFile, "token file", maxTokenBytes)
	if err != nil {
		return "", err
	}
	words := strings.Fields(string(text))
	if len(words) != 1 {
		return "", fmt.Errorf("%s must hold one token and no more: make one with openssl rand -hex 16", l.tokenFile)
	}
	return words[0], nil
}
