package main

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tracekit/tracekit/internal/broker/embedded"
	"github.com/tracekit/tracekit/internal/fixture"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"tracekit": main}) }

// TestScripts runs with no SUMO on PATH. Each script finds a dataset of two minutes in road/.
func TestScripts(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", filepath.SplitList(env.Getenv("PATH"))[0])
			env.Setenv("PAST", time.Now().Add(-time.Hour).Format(time.RFC3339))
			env.Setenv("RELEASE", filepath.Join(root, "compat/testdata/releases/eb1e35d"))
			env.Setenv("RELEASED_RUN", filepath.Join(root, "internal/bench/result/testdata/format-1.json"))
			_, err := fixture.Write(filepath.Join(env.WorkDir, "road"), fixture.Manifest(), 120)
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "broker": startBroker, "freeport": freePort, "flip": flip,
		},
	})
}

// exits STATUS PROGRAM ARGS... runs a program that must end with that status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status, exit := 0, new(exec.ExitError)
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// broker starts the embedded broker and sets $BROKER.
func startBroker(ts *testscript.TestScript, _ bool, _ []string) {
	b, err := embedded.Start("127.0.0.1:0", embedded.DefaultMemory)
	ts.Check(err)
	ts.Defer(b.Close)
	ts.Setenv("BROKER", b.Address())
}

// freeport sets $FREE to an address at which nothing listens.
func freePort(ts *testscript.TestScript, _ bool, _ []string) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	ts.Check(err)
	ts.Setenv("FREE", fmt.Sprint(listener.Addr()))
	ts.Check(listener.Close())
}

// flip FILE changes one bit in the middle of a file.
func flip(ts *testscript.TestScript, _ bool, args []string) {
	data := []byte(ts.ReadFile(args[0]))
	data[len(data)/2] ^= 1
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), data, 0o666))
}
