package main

import (
	"errors"
	"net"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/tracekit/tracekit/internal/base/loopback"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/broker/embedded"
	"github.com/tracekit/tracekit/internal/setting"
)

func brokerCommand(out *console) *cobra.Command {
	const leastMemory, overhead = 1_000_000, 128 << 20
	address, memory := "", embedded.DefaultMemory
	cmd := &cobra.Command{
		Use:   "broker",
		Short: "Serve the embedded Kafka broker, to try a consumer without installing Kafka",
		Long: "Serve the embedded Kafka broker until Ctrl-C, and print its address.\n" +
			"It keeps messages in memory, has no security, and says nothing about Kafka's speed.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			address = loopback.Complete(address)
			if host, _, err := net.SplitHostPort(address); err != nil || net.ParseIP(host).IsUnspecified() {
				return usage(errors.New("--listen needs a PORT, or a HOST:PORT by which clients can reach this machine"))
			} else if memory < leastMemory {
				return usage(errors.New("--memory must be at least 1MB"))
			}
			debug.SetMemoryLimit(int64(memory)*3/2 + overhead)
			b, err := embedded.Start(address, int64(memory))
			if err != nil {
				return err
			}
			defer b.Close()
			out.print("%s", b.Address())
			out.note("serving until Ctrl-C, and keeping the latest " + words.Bytes(int64(memory)) + "; try: tracekit replay DATASET --to " + b.Address())
			<-cmd.Context().Done()
			return nil
		},
	}
	cmd.Flags().StringVar(&address, "listen", "127.0.0.1:9092", "serve at `HOST:PORT`; port 0 picks a free one")
	cmd.Flags().Var(parsed(&memory, setting.Bytes, "SIZE", "512MB"), "memory", "delete the oldest messages beyond this")
	return cmd
}
