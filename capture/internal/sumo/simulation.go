// Package sumo starts or joins a SUMO simulation and reads frames from it.
package sumo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/tracekit/tracekit/capture/internal/traci"
	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/base/simtime"
)

const (
	oldestAPI = 20
	// exitGrace is how long a SUMO that is failing, or no longer wanted, gets to exit.
	exitGrace = 3 * time.Second
)

// Simulation is a running SUMO. It is for one goroutine at a time.
type Simulation struct {
	Version string
	Step    time.Duration
	Start   time.Duration // the time when we joined
	End     time.Duration // 0 if the scenario sets none
	// Grid covers the positions seen so far, and those given to Cover.
	Grid geo.Grid
	// Origin is where the network was laid, if it has no projection.
	Origin *geo.Point

	options map[string]string
	socket  net.Conn
	conn    *traci.Conn
	process *process // nil if somebody else started SUMO
	watched bool     // in a window, or by other clients
	broken  bool     // the connection was lost
}

// The options of SUMO's that we read.
var (
	fileOptions = []string{"configuration-file", "net-file", "route-files", "additional-files", "load-state"}
	optionNames = append([]string{"mesosim", "seed", "random"}, fileOptions...)
)

// handshake checks the version, sets our order unless that is 0, and reads the simulation's settings.
func (s *Simulation) handshake(order int, origin geo.Point) error {
	s.conn = traci.NewConn(s.socket)
	var hello traci.Message
	hello.Version()
	reply := s.conn.Ask(&hello)
	api, name := reply.Version()
	if reply.Err() != nil {
		return reply.Err()
	}
	s.Version = strings.TrimPrefix(name, "SUMO ")
	if api < oldestAPI {
		return fmt.Errorf("SUMO %s is too old: install 1.15 or later", s.Version)
	}
	if order != 0 {
		if err := s.setOrder(order); err != nil {
			return err
		}
	}
	return s.readSettings(origin)
}

func (s *Simulation) readSettings(origin geo.Point) error {
	const probeMetres = 1000
	var m traci.Message
	for _, variable := range []traci.Variable{traci.StepLength, traci.Time, traci.EndTime} {
		m.Get(traci.Simulation, variable, "")
	}
	for _, name := range optionNames {
		m.Get(traci.Simulation, traci.Option, name)
	}
	m.Convert(0, 0)
	m.Convert(probeMetres, 0)

	reply := s.conn.Ask(&m)
	for _, setting := range []*time.Duration{&s.Step, &s.Start, &s.End} {
		*setting = simtime.FromSeconds(min(max(0, reply.Double(traci.Simulation)), simtime.Max.Seconds()))
	}
	s.options = map[string]string{}
	for _, name := range optionNames {
		s.options[name] = reply.Text(traci.Simulation)
	}
	// Without a projection SUMO "converts" metres to metres.
	west, _ := reply.Converted()
	east, _ := reply.Converted()
	if math.Abs(east-west-probeMetres) < 1e-3 {
		s.Origin = &origin
	}
	switch {
	case reply.Err() != nil:
		return reply.Err()
	case s.Step <= 0:
		return fmt.Errorf("%w: the step length is %s", traci.ErrMalformed, s.Step)
	case s.isOn("mesosim"):
		return errors.New("this is a mesoscopic simulation (mesosim), " +
			"in which vehicles have no true position and loops see no passages: " +
			"run it microscopically, with -- --mesosim false")
	}
	return nil
}

// option returns an option's value. The variables in it stay as they are if
// somebody else started SUMO, whose environment we do not know.
func (s *Simulation) option(name string) string {
	if s.process == nil {
		return s.options[name]
	}
	return expand(s.options[name])
}

// isOn knows each of SUMO's ways to write true.
func (s *Simulation) isOn(name string) bool {
	return slices.Contains([]string{"1", "yes", "true", "on", "x", "t"}, strings.ToLower(s.option(name)))
}

// Seed returns SUMO's own seed, or "random".
func (s *Simulation) Seed() string {
	if s.isOn("random") {
		return "random"
	}
	return s.option("seed")
}

// InputFiles returns the scenario's files, as SUMO names them.
func (s *Simulation) InputFiles() []string {
	var files []string
	for _, name := range fileOptions {
		if s.process == nil {
			files = append(files, splitFiles(s.options[name])...)
		} else {
			files = append(files, expandFiles(s.options[name], s.options["configuration-file"])...)
		}
	}
	return files
}

func splitFiles(list string) []string {
	var files []string
	for file := range strings.SplitSeq(list, ",") {
		file = strings.TrimSpace(file)
		if file != "" {
			files = append(files, file)
		}
	}
	return files
}

// Cover extends the grid to some positions.
func (s *Simulation) Cover(positions ...geo.XY) error {
	var nodes []geo.Node
	for _, p := range positions {
		nodes = s.Grid.Need(nodes, p)
	}
	var reply *traci.Reply
	if s.Origin == nil && len(nodes) > 0 {
		var m traci.Message
		for _, node := range nodes {
			m.Convert(node.XY().X, node.XY().Y)
		}
		reply = s.conn.Ask(&m)
	}
	for _, node := range nodes {
		var p geo.Point
		if s.Origin != nil {
			p = geo.Place(*s.Origin, node.XY())
		} else {
			p.Lon, p.Lat = reply.Converted()
			if reply.Err() != nil {
				return s.explain(reply.Err())
			}
		}
		if err := s.Grid.Set(node, p); err != nil {
			return err
		}
	}
	return nil
}

func disconnected(err error) bool {
	var netErr net.Error
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.As(err, &netErr)
}

// explain puts SUMO's own words in place of a broken connection.
func (s *Simulation) explain(err error) error {
	if !disconnected(err) {
		return err
	}
	s.broken = true
	if s.process == nil {
		return errors.New("SUMO closed the connection before the end: see its own output for the reason")
	}
	s.process.stop(exitGrace)
	if s.process.cmd.ProcessState.Success() {
		return errors.New("SUMO was closed before the end")
	}
	return fmt.Errorf("SUMO stopped before the end:\n%s", s.process.reason())
}

// Close lets SUMO finish its outputs, and waits for it if we started it.
func (s *Simulation) Close(ctx context.Context) {
	defer s.abort()
	defer s.limitWait(ctx)()
	if s.broken {
		return
	}
	if err := s.conn.Close(); err != nil || s.process == nil {
		return
	}
	select {
	case <-s.process.exited:
	case <-ctx.Done():
		s.process.stop(exitGrace)
	}
}

// limitWait keeps a paused or hung SUMO of ours from holding up a cancelled
// capture. Somebody else's SUMO is waited for: dropping the socket would end
// their run.
func (s *Simulation) limitWait(ctx context.Context) (stop func() bool) {
	return context.AfterFunc(ctx, func() {
		if s.process != nil {
			_ = s.socket.SetDeadline(time.Now().Add(exitGrace))
		}
	})
}

// abort drops the connection, and kills SUMO if we started it.
func (s *Simulation) abort() {
	if s.process != nil {
		s.process.stop(0)
	}
	if s.socket != nil {
		_ = s.socket.Close()
	}
}
