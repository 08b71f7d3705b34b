package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/tracekit/tracekit/internal/base/loopback"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/broker/embedded"
	"github.com/tracekit/tracekit/internal/setting"
)

const (
	minBrokerMemory = 1_000_000
	// brokerOverhead is what the embedded broker needs besides half as much again as its messages.
	brokerOverhead = 128 << 20
)

func brokerCommand(out *console) *cobra.Command {
	var address string
	memory := embedded.DefaultMemory
	cmd := &cobra.Command{
		Use:   "broker",
		Short: "Serve the embedded Kafka broker, to try a consumer without installing Kafka",
		Long: "Serve the embedded Kafka broker until Ctrl-C, and print its address.\n" +
			"It keeps messages in memory, has no security, and says nothing about Kafka's speed.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return serveBroker(cmd.Context(), out, loopback.Complete(address), int64(memory))
		},
	}
	cmd.Flags().StringVar(&address, "listen", "127.0.0.1:9092", "serve at `HOST:PORT`; port 0 picks a free one")
	cmd.Flags().Var(parsed(&memory, setting.Bytes, "SIZE", "512MB"), "memory", "delete the oldest messages beyond this")
	return cmd
}

func serveBroker(ctx context.Context, out *console, address string, memory int64) error {
	// The broker tells clients to connect to the address at which it listens, so that cannot be "any".
	if host, _, err := net.SplitHostPort(address); err != nil || net.ParseIP(host).IsUnspecified() {
		return usage(errors.New("--listen needs a PORT, or a HOST:PORT by which clients can reach this machine"))
	}
	if memory < minBrokerMemory {
		return usage(errors.New("--memory must be at least 1MB"))
	}
	debug.SetMemoryLimit(memory*3/2 + brokerOverhead)
	b, err := embedded.Start(address, memory)
	if err != nil {
		return err
	}
	defer b.Close()
	out.print("%s", b.Address())
	out.note(fmt.Sprintf("serving until Ctrl-C, and keeping the latest %s; try: tracekit replay DATASET --to %s",
		words.Bytes(memory), b.Address()))
	<-ctx.Done()
	return nil
}
