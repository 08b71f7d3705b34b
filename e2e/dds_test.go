//go:build unix

package e2e

import (
	"encoding/hex"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// ddsDomain is one that nothing else on a developer's machine is likely to use.
const ddsDomain = "71"

// ddsAddress keeps the tests to 127.0.0.1, with multicast off.
const ddsAddress = "dds://127.0.0.1/" + ddsDomain

// withDDS builds tracekit with DDS. It does so under the race detector, since the packages' own tests have no DDS.
func withDDS(t *testing.T) command {
	need(t, "cc", "/usr/include/dds/dds.h")
	program := once(t, "tracekit-dds", func(path string) {
		command{program: "go", dir: root, env: []string{"CGO_ENABLED=1"}}.
			ok(t, "build", "-race", "-tags", "dds", "-o", path, "./cmd/tracekit")
	})
	return command{program: program, env: []string{"CYCLONEDDS_URI=", "GORACE=atexit_sleep_ms=0"}}
}

func TestAnotherReaderGetsDDSHeaders(t *testing.T) {
	tracekit, topic := withDDS(t), strings.ReplaceAll(newPrefix(), ".", "/")+"inductive_loops"
	need(t, python.program)
	reader := python.start(t, filepath.Join("testdata", "read_dds.py"), ddsDomain, topic+"=1").says(t, "ready")
	tracekit.start(t, "replay", bundled, "--to", ddsAddress, "--only", "loops", "--topic", "loops="+topic,
		"--messages", "1", "--rate", "max", "--header", "site=north", "--header", "empty=").exits(t, 0, "^$")
	matches(t, reader.exits(t, 0).stdout.String(), `"site": "`+hex.EncodeToString([]byte("north"))+`", "empty": ""`)
}

func TestDDSIsRecordedInOrderReliablyOrAtBestEffort(t *testing.T) {
	for _, reliability := range []string{"reliable", "best-effort"} {
		t.Run(reliability, func(t *testing.T) {
			t.Parallel()
			tracekit, prefix, dir := withDDS(t), newPrefix(), output(t)
			address := ddsAddress + "?reliability=" + reliability
			args := []string{bundled, "--only", "loops", "--end", "1m", "--partitioner", "single"}
			recorder := monitoredOf(t, tracekit.start(t, "record", "--from", address,
				"--topic", prefix+"inductive_loops", "-o", dir, "--listen", "0")).awaitRecording(t)
			s := decode[summary](t, tracekit.ok(t, "replay", bundled, "--only", "loops", "--end", "1m",
				"--to", address, "--topic-prefix", prefix, "--rate", "60x", "--json"))
			if s.Sent != 120 || s.Acknowledged != map[string]int{"reliable": 120}[reliability] {
				t.Errorf("%+v", s)
			}
			eventually(t, "all have come", func() bool { return recorder.status(t).Messages == s.Sent })
			recorder.signal(syscall.SIGINT)
			recorder.exits(t, 0)
			got := expected(t, dir)[partition{prefix + "inductive_loops", 0}]
			log{partition{"inductive_loops", 0}: got}.equals(t, expected(t, args[0], args[1:]...))
		})
	}
}

func TestDDSNamesWhatKeepsMessagesFromArriving(t *testing.T) {
	tracekit, prefix := withDDS(t), newPrefix()
	replay := []string{"replay", bundled, "--only", "loops", "--topic-prefix", prefix, "--rate", "100/s", "--to"}
	recorder := tracekit.start(t, "record", "--from", ddsAddress, "--topic", prefix+"inductive_loops", "-o", output(t)).
		says(t, isRecording)
	tracekit.start(t, append(replay, ddsAddress+"?reliability=best-effort", "--messages", "50")...).
		exits(t, 0, "no DDS reader matches")
	recorder.says(t, "?reliability=best-effort")

	sender := monitoredOf(t, tracekit.start(t, append(replay, ddsAddress, "--timeout", "2s", "--listen", "0")...))
	eventually(t, "some are acknowledged", func() bool { return sender.status(t).Acknowledged > 0 })
	recorder.signal(syscall.SIGSTOP)
	sender.exits(t, 1, "no acknowledgement.*a reliable reader does not acknowledge")
}

func TestDDSWarnsOfAReaderThatItHasGivenUp(t *testing.T) {
	tracekit, prefix := withDDS(t), newPrefix()
	shortLease := tracekit
	shortLease.env = []string{"CYCLONEDDS_URI=<Discovery><LeaseDuration>2s</LeaseDuration></Discovery>"}
	recorder := shortLease.start(t, "record", "--from", ddsAddress, "--topic", prefix+"inductive_loops", "-o", output(t)).
		says(t, isRecording)
	sender := monitoredOf(t, tracekit.start(t, "replay", bundled, "--only", "loops", "--topic-prefix", prefix,
		"--rate", "100/s", "--to", ddsAddress, "--listen", "0"))
	eventually(t, "some are acknowledged", func() bool { return sender.status(t).Acknowledged > 0 })
	recorder.kill()
	sender.says(t, "has left or fallen silent")
}

func TestDDSOnLoopbackSendsNowhereElse(t *testing.T) {
	tracekit, trace := withDDS(t), filepath.Join(t.TempDir(), "trace")
	tracekit.env = append(tracekit.env,
		"CYCLONEDDS_URI=<Tracing><Category>trace</Category><OutputFile>"+trace+"</OutputFile></Tracing>")
	tracekit.ok(t, "replay", bundled, "--to", ddsAddress, "--topic-prefix", newPrefix(), "--messages", "1", "--rate", "max")
	packets := 0
	for line := range strings.Lines(readFile(t, trace)) {
		if _, sent, found := strings.Cut(line, "nn_xpack_send"); found {
			packets++
			if strings.Count(sent, "udp/") != strings.Count(sent, "udp/127.0.0.1:") {
				t.Errorf("by Cyclone's own trace: %s", line)
			}
		}
	}
	between(t, "packets", float64(packets), 1, 1e6)
}
