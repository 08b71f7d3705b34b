package main

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/demo"
	"github.com/tracekit/tracekit/internal/twin"
	"github.com/tracekit/tracekit/replay"
)

// demoRate plays the ten minutes in three seconds.
const demoRate = "200x"

func demoCommand(out *console) *cobra.Command {
	var dir, listen string
	var live bool
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Capture a built-in motorway, replay it onto a built-in broker and read it back",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			kept := dir != ""
			if !kept {
				dir, err = os.MkdirTemp("", "tracekit-demo-")
				if err != nil {
					return err
				}
				defer os.RemoveAll(dir)
			}
			folder, err := demo.Unpack(dir)
			if err != nil {
				return err
			}
			if live {
				return runLiveDemo(cmd.Context(), out, folder, listen)
			}
			return runDemo(cmd.Context(), out, folder, kept)
		},
	}
	cmd.Flags().StringVarP(&dir, "output", "o", "", "keep the scenario, its sensors file and the dataset in `DIR`")
	cmd.Flags().BoolVar(&live, "live", false, "replay it into a digital twin, and open the twin's page")
	cmd.Flags().StringVar(&listen, "listen", "", "with --live, serve the page at `HOST:PORT`")
	return cmd
}

func runDemo(ctx context.Context, out *console, folder demo.Folder, kept bool) error {
	out.print("1. Capture ten minutes of a motorway with a junction, trucks and a queue at road works.\n")
	dataset, bundled, err := folder.Capture(ctx, out.captureProgress)
	if err != nil {
		return err
	}
	if bundled {
		out.print("  SUMO is not installed, so this is a bundled capture of that scenario.\n" +
			"  To run it yourself: pip install eclipse-sumo\n")
	}
	printTables(out, dataset.Manifest())
	out.print("\n  digest %s", dataset.Manifest().Digest)

	out.print("\n2. Replay it at %s onto the embedded Kafka broker, and read it back.\n", demoRate)
	rate, err := replay.ParseRate(demoRate)
	if err != nil {
		return err
	}
	sent, received, err := demo.RoundTrip(ctx, dataset, replay.Options{Rate: rate, Progress: out.replayProgress})
	if err != nil {
		return err
	}
	if err := printRoundTrip(out, sent, received); err != nil {
		return err
	}
	printNextSteps(out, folder, kept, bundled)
	return nil
}

// runLiveDemo needs no SUMO, since it plays the bundled capture.
func runLiveDemo(ctx context.Context, out *console, folder demo.Folder, listen string) error {
	listener, err := twin.Listen(ctx, listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	url := pageURL(listener)
	ready := func() {
		out.print("A twin of the demo's motorway, at ten times real time, until Ctrl-C:\n\n  %s\n", url)
		if out.terminal {
			browser.Stdout, browser.Stderr = io.Discard, io.Discard
			go func() { _ = browser.OpenURL(url) }() // Without a browser, the address above will do.
		}
	}
	return folder.Live(ctx, func(ctx context.Context, c twin.Config) error {
		roads, err := twin.NetworkRoads(filepath.Join(string(folder), "motorway.net.xml"), c.Manifest.Grid)
		if err != nil {
			return err
		}
		c.Roads = roads
		c.Listener = listener
		c.Ready = ready
		return runTwin(ctx, out, c, false)
	})
}

func printRoundTrip(out *console, sent replay.Summary, received map[string]demo.Received) error {
	rows := [][]string{{"topic", "partitions", "sent", "received"}}
	for _, topic := range sent.Topics {
		rows = append(rows, []string{
			topic.Name, words.Number(len(topic.Partitions)),
			words.Number(topic.Sent), words.Number(received[topic.Name].Messages),
		})
	}
	out.printTable("lrrr", rows)
	if err := demo.Compare(sent, received); err != nil {
		return err
	}
	out.print("\n  All %s came back. The last of each topic:\n", words.Count(sent.Sent, "message"))
	for _, topic := range sent.Topics {
		out.print("  %s", received[topic.Name].Last)
	}
	return nil
}

func printNextSteps(out *console, folder demo.Folder, kept, bundled bool) {
	out.print("\n3. Try next:\n")
	if !kept {
		folder = "demo"
		out.print("  tracekit demo -o %s", folder)
	}
	dataset := shellWord(folder.Dataset())
	out.print("  tracekit info %s", dataset)
	out.print("  tracekit replay %s --rate max | head", dataset)
	out.print("  tracekit replay %s --rate 10x --to localhost:9092", dataset)
	out.print("  tracekit demo --live")
	if !bundled {
		out.print("  tracekit capture %s --sensors %s --seed 2 -o %s",
			shellWord(folder.Scenario()), shellWord(folder.Sensors()),
			shellWord(filepath.Join(string(folder), "seed-2")))
	}
}

var plainWord = regexp.MustCompile(`^[\w./+@%:,=-]+$`)

// shellWord quotes a path so that it can be pasted into a shell.
func shellWord(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	if plainWord.MatchString(path) {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
