// Command tracekit records traffic, simulated or real, and replays it as sensor streams.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/tracekit/tracekit/internal/base/version"
	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/replay"
)

const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

func main() { os.Exit(run()) }

func run() int {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	stdout := &checkedWriter{to: os.Stdout, stop: cancel}
	out := newConsole()
	out.results = stdout
	watchSignals(out, cancel)

	root := newRoot(out)
	root.SetOut(stdout)
	began := false // An error from before a command begins is about its flags or arguments.
	root.PersistentPreRun = func(*cobra.Command, []string) { began = true }
	cmd, err := root.ExecuteContextC(ctx)
	out.close()
	switch {
	case stdout.failure() != nil:
		if err != nil && !errors.Is(err, context.Canceled) {
			out.say("%v", err)
		}
		out.say("cannot write to standard output (%v): free some space, or send it elsewhere", stdout.failure())
		return exitFailure
	case err == nil:
		return 0
	case !began || errors.As(err, new(usageError)) || errors.Is(err, replay.ErrOptions):
		out.say("%v\nSee '%s --help'.", err, cmd.CommandPath())
		return exitUsage
	case ctx.Err() == nil:
		out.say("%v", err)
		return exitFailure
	case errors.Is(err, context.Canceled) && err.Error() == context.Canceled.Error():
		out.say("interrupted")
	default:
		out.say("interrupted: %v", err)
	}
	return exitInterrupted
}

// watchSignals has the first signal finish cleanly, and the second stop at once.
func watchSignals(out *console, cancel func()) {
	// Wrappers such as timeout pass on a signal that we have already had from the terminal.
	const echo = 200 * time.Millisecond
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // Under nohup it has to stay ignored.
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		<-signals
		first := time.Now()
		signal.Ignore(syscall.SIGPIPE) // Whoever reads our output may have had the signal too.
		cancel()
		go func() {
			for s := range signals {
				if s != syscall.SIGHUP && time.Since(first) > echo {
					stopAtOnce(out)
				}
			}
		}()
		out.say("finishing; press Ctrl-C again to stop at once")
	}()
}

// stopAtOnce restores the terminal, unless that would wait for a standard error that nobody reads.
func stopAtOnce(out *console) {
	time.AfterFunc(time.Second, func() { os.Exit(exitInterrupted) })
	out.close()
	os.Exit(exitInterrupted)
}

func newRoot(out *console) *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "tracekit",
		Short: "Record traffic, simulated or real, and replay it as sensor streams",
		Long: "tracekit records a SUMO simulation as a dataset of loop, camera, toll and GPS readings,\n" +
			"imports files of real data, records live topics and feeds, and replays them all onto\n" +
			broker.Names() + ". Start with: tracekit demo\n\n" +
			"A flag can also come from the environment: TRACEKIT_TOPIC_PREFIX stands for --topic-prefix.",
		Version:       version.Number,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	addGroup(root, "Start here:", demoCommand(out))
	addGroup(root, "Record a dataset:", captureCommand(out), importCommand(out), recordCommand(out),
		sensorsCommand(out))
	addGroup(root, "Replay it:", replayCommand(out), brokerCommand(out))
	addGroup(root, "Look into it:", infoCommand(out), verifyCommand(out), reportCommand(out), exportCommand(out))
	addGroup(root, "Cut and share it:", sliceCommand(out), packCommand(out), pushCommand(out), fetchCommand(out))
	addGroup(root, "Measure a broker or a stream job:", benchCommand(out), measureCommand(out), suiteCommand(out),
		relayCommand(out))
	addGroup(root, "Run and score a digital twin:", twinCommand(out), scoreCommand(out))
	for _, cmd := range root.Commands() {
		withEnvironment(out, cmd)
	}
	root.SetFlagErrorFunc(suggestFlag)
	return root
}

// addGroup adds commands that the help shows under a title of their own.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

// usageError is a wrong call, as opposed to a failure.
type usageError = broker.UsageError

// usage marks an error, if there is one, as a wrong call.
func usage(errs ...error) error {
	if err := errors.Join(errs...); err != nil {
		return usageError{Err: err}
	}
	return nil
}

// oneArgument demands exactly one argument, and names it.
func oneArgument(what string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		switch len(args) {
		case 0:
			return fmt.Errorf("name %s", what)
		case 1:
			return nil
		}
		return fmt.Errorf("name just %s: %q is one argument too many (quote a path that has spaces)", what, args[1])
	}
}

// splitAtDash separates our arguments from those after "--".
func splitAtDash(cmd *cobra.Command, args []string) (ours, theirs []string) {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		return args[:dash], args[dash:]
	}
	return args, nil
}

// collectSooner runs the garbage collector more often, unless the user has set GOGC.
// That costs a little time and saves a quarter of the memory.
func collectSooner() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
	}
}
