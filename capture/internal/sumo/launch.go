package sumo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/tracekit/tracekit/internal/base/geo"
)

// Scenario is a way to start SUMO.
type Scenario struct {
	Config string   // the .sumocfg file; may be empty if Args name a network
	Args   []string // more arguments for SUMO
	GUI    bool
}

// hasOption reports whether the arguments set one of the named options.
func (s Scenario) hasOption(names ...string) bool {
	return slices.ContainsFunc(s.Args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return slices.Contains(names, name)
	})
}

// command returns the program and its arguments, without the TraCI ones.
func (s Scenario) command() (program string, args []string, err error) {
	if s.hasOption("--remote-port", "--num-clients") {
		return "", nil, errors.New("tracekit sets SUMO's --remote-port and --num-clients itself: " +
			"to share a simulation, start SUMO yourself and use --attach")
	}
	if s.Config != "" {
		info, err := os.Stat(s.Config)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return "", nil, fmt.Errorf("there is no scenario at %s: check the path", s.Config)
		case err == nil && info.IsDir():
			return "", nil, fmt.Errorf("%s is a folder: "+
				"name the scenario's .sumocfg file, or for a dataset use --from", s.Config)
		}
		args = append(args, "--configuration-file", s.Config)
	}
	// Without its schemas, SUMO 1.15 rejects every file that names one.
	if os.Getenv("SUMO_HOME") == "" && !s.hasOption("-X", "--xml-validation") {
		args = append(args, "--xml-validation", "never")
	}
	program = "sumo"
	if s.GUI {
		program = "sumo-gui"
		if !s.hasOption("-S", "--start") {
			args = append(args, "--start")
		}
		if !s.hasOption("-Q", "--quit-on-end") {
			args = append(args, "--quit-on-end")
		}
	}
	program, err = Find(program)
	return program, append(args, s.Args...), err
}

// loadError explains why SUMO exited before it had loaded the scenario.
func (s Scenario) loadError(reason string) error {
	name := s.Config
	if name == "" {
		name = "the network"
	}
	if s.GUI && strings.Contains(reason, "display") {
		return fmt.Errorf("sumo-gui has no screen to open its window on: set DISPLAY, or leave --gui out:\n%s",
			reason)
	}
	remedy := "Mend what it names and try again"
	if s.Config != "" && !strings.HasSuffix(s.Config, "cfg") {
		remedy = "Name a .sumocfg file, or for trajectories use --from"
	}
	return fmt.Errorf("SUMO could not load %s. %s:\n%s", name, remedy, reason)
}

// Launch starts SUMO and waits until the scenario is loaded. A network without
// a projection is laid at origin.
func Launch(ctx context.Context, scenario Scenario, origin geo.Point) (*Simulation, error) {
	program, args, err := scenario.command()
	if err != nil {
		return nil, err
	}
	for attempt := 1; ; attempt++ {
		address, err := freeAddress(ctx)
		if err != nil {
			return nil, err
		}
		traciArgs := []string{"--remote-port", strconv.Itoa(address.Port), "--num-clients", "1"}
		p, err := start(program, slices.Concat(traciArgs, args))
		if err != nil {
			return nil, err
		}
		s := &Simulation{process: p, watched: scenario.GUI}
		err = s.dial(ctx, address.String(), p.exited)
		if err == nil {
			stop := context.AfterFunc(ctx, func() { _ = s.socket.Close() })
			err = s.handshake(0, origin)
			stop()
		}
		switch {
		case err == nil && ctx.Err() == nil:
			return s, nil
		case ctx.Err() != nil:
			s.abort()
			return nil, ctx.Err()
		case !disconnected(err):
			s.abort()
			return nil, err
		}
		p.stop(exitGrace)
		s.abort()
		// Another program can take the port after we have found it free and before SUMO binds it.
		if attempt == 3 || !strings.Contains(p.reason(), "Unable to create listening socket") {
			return nil, scenario.loadError(p.reason())
		}
	}
}

func freeAddress(ctx context.Context) (*net.TCPAddr, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("found no free port for SUMO: %w", err)
	}
	return listener.Addr().(*net.TCPAddr), listener.Close()
}
