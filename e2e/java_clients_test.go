//go:build unix

package e2e

import (
	"path/filepath"
	"strings"
	"testing"
)

// embeddedBroker runs tracekit broker at a port, of which 0 picks a free one.
func embeddedBroker(t *testing.T, port string) (*process, cluster) {
	p := tracekit(t).start(t, "broker", "--listen", port)
	eventually(t, "the broker serves", func() bool { return strings.HasSuffix(p.stdout.String(), "\n") })
	return p, cluster{brokers: strings.TrimSpace(p.stdout.String())}
}

func TestJavaClientsGetKafkasAnswersFromTheEmbeddedBroker(t *testing.T) {
	kafka := kafkaCluster(t, "1")
	if !strings.Contains(command{program: "java"}.ok(t, "--list-modules"), "jdk.compiler") {
		t.Skip("needs a Java that can run a source file: install a JDK, or Debian's default-jre-headless")
	}
	_, embedded := embeddedBroker(t, "0")
	start := func(c cluster) *process {
		source := filepath.Join("testdata", "JavaClients.java")
		return kafka.script.start(t, "run", "-XX:TieredStopAtLevel=1", source, c.brokers, newPrefix())
	}
	theirs, ours := start(kafka), start(embedded)
	want, got := theirs.exits(t, 0).stdout.String(), ours.exits(t, 0).stdout.String()
	matches(t, want, `describe: \[0 has 1 in sync`, `read what is committed: \[committed, m0, m1, m2, m3, m4, m5, next\]`)
	if got != want {
		t.Errorf("the embedded broker gave\n%s\nand Kafka\n%s\n%s", got, want, ours.stderr.String())
	}
}
