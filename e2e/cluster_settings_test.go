//go:build unix

package e2e

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

func (c cluster) admin(tb testing.TB) *kadm.Client {
	client := must(kgo.NewClient(kgo.SeedBrokers(strings.Split(c.brokers, ",")...)))
	tb.Cleanup(client.Close)
	return kadm.NewClient(client)
}

// create makes a topic, and waits until every broker knows it.
func (c cluster) create(t *testing.T, topic string, partitions int32, settings ...string) {
	t.Helper()
	configs := map[string]*string{}
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		configs[name] = &value
	}
	replicas := int16(strings.Count(c.brokers, ",") + 1)
	must(c.admin(t).CreateTopic(t.Context(), partitions, replicas, configs, topic))
	for broker := range strings.SplitSeq(c.brokers, ",") {
		eventually(t, "the topic is known", func() bool { return len(cluster{brokers: broker}.describe(t, topic)) > 0 })
	}
}

func (c cluster) address(t *testing.T, kind string) string {
	return strings.TrimSpace(c.script.ok(t, "address", kind))
}

func TestTLSAndSASL(t *testing.T) {
	need(t, "openssl", "keytool")
	c, dir := threeBrokers(t), t.TempDir()
	keys := filepath.Join(scratch, "kafka-3")
	expand := strings.NewReplacer(
		"$KEYS", keys, "$DIR", dir,
		"$MTLS", c.address(t, "tls"), "$SASLTLS", c.address(t, "sasl-tls"),
		"$SASL", c.address(t, "sasl"), "$PLAIN", c.brokers,
	).Replace
	command{program: "bash", dir: dir}.ok(t, "-ec", expand(`
		openssl req -newkey rsa:2048 -nodes -x509 -subj /CN=authority -keyout other.key -out other.pem
		openssl pkcs8 -topk8 -in $KEYS/client.key -passout pass:keypass -out locked.key
		openssl pkcs12 -export -in $KEYS/client.pem -inkey $KEYS/client.key -passout pass:storepass -out client.p12
		keytool -importkeystore -srckeystore client.p12 -srcstorepass storepass \
			-destkeystore client.jks -deststoretype JKS -deststorepass storepass
		for type in JKS PKCS12; do
			keytool -importcert -noprompt -file $KEYS/ca.pem -keystore trust.$type -storetype $type -storepass storepass
		done
		printf 'tracekit-secret\r\n' >password; echo swordfish >wrong`))
	const scram = "--sasl scram-sha-512 --user tracekit --password-file $DIR/password"
	want := expected(t, bundled, "--end", "5m")

	for name, test := range map[string]struct{ flags, properties, failure string }{
		"SCRAM over TLS": {flags: "--to $SASLTLS --tls-ca $KEYS/ca.pem " + scram},
		"PLAIN":          {flags: "--to $SASL --sasl plain --user tracekit --password-file $DIR/password"},
		"mutual TLS": {
			flags: "--to $MTLS --tls-ca $KEYS/ca.pem --tls-cert $KEYS/client.pem --tls-key $KEYS/client.key",
		},
		"Java, with JAAS": {
			properties: "bootstrap.servers=$SASLTLS\nsecurity.protocol=SASL_SSL\n" +
				"sasl.mechanism=SCRAM-SHA-256\n" +
				"ssl.truststore.location=$DIR/trust.PKCS12\nssl.truststore.password=storepass\n" +
				"sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required \\\n" +
				"  username=\"tracekit\" \\\n  password='tracekit-secret';",
		},
		"Java, with JKS": {
			properties: "bootstrap.servers=$MTLS\nsecurity.protocol=SSL\n" +
				"ssl.truststore.location=$DIR/trust.JKS\nssl.truststore.password=storepass\n" +
				"ssl.keystore.location=$DIR/client.jks\nssl.keystore.password=storepass",
		},
		"Java, with no password for the trust store": {
			properties: "bootstrap.servers=$MTLS\nsecurity.protocol=SSL\nssl.truststore.location=$DIR/trust.JKS\n" +
				"ssl.keystore.location=$DIR/client.p12\nssl.keystore.password=storepass",
		},
		"Java, with PKCS": {
			properties: "bootstrap.servers=$MTLS\nsecurity.protocol=SSL\n" +
				"ssl.truststore.location=$KEYS/ca.pem\n" +
				"ssl.keystore.location=$DIR/client.p12\nssl.keystore.password=storepass",
		},
		"librdkafka": {
			properties: "metadata.broker.list=$MTLS\nsecurity.protocol=ssl\n" +
				"ssl.ca.location=$KEYS/ca.pem\nssl.certificate.location=$KEYS/client.pem\n" +
				"ssl.key.location=$DIR/locked.key\nssl.key.password=keypass",
		},

		"wrong password": {
			flags:   "--to $SASLTLS --tls-ca $KEYS/ca.pem " + scram + " --password-file $DIR/wrong",
			failure: `refused the password of user "tracekit"`,
		},
		"wrong PLAIN password": {
			flags:   "--to $SASL --sasl plain --user tracekit --password-file $DIR/wrong",
			failure: "refused the password",
		},
		"wrong authority": {
			flags:   "--to $SASLTLS --tls-ca $DIR/other.pem " + scram,
			failure: "broker's certificate is not trusted.*--tls-ca",
		},
		"wrong host": {
			flags: "--to " + strings.ReplaceAll(c.address(t, "sasl-tls"), "127.0.0.1", "localhost") +
				" --tls-ca $KEYS/ca.pem " + scram,
			failure: "certificate is for another host",
		},
		"wrong client certificate": {
			flags:   "--to $MTLS --tls-ca $KEYS/ca.pem --tls-cert $DIR/other.pem --tls-key $DIR/other.key",
			failure: "refused our client certificate",
		},
		"no client certificate": {flags: "--to $MTLS --tls-ca $KEYS/ca.pem", failure: "demands a client certificate"},
		"no TLS":                {flags: "--to $SASLTLS " + scram, failure: "wants --tls"},
		"no SASL":               {flags: "--to $SASL", failure: "--sasl"},
		"needless SASL":         {flags: "--to $PLAIN " + scram, failure: "takes no SASL"},
		"wrong store password": {
			properties: "bootstrap.servers=$MTLS\nsecurity.protocol=SSL\n" +
				"ssl.keystore.location=$DIR/client.p12\nssl.keystore.password=swordfish",
			failure: "password does not open it",
		},
	} {
		t.Run(name, func(t *testing.T) {
			prefix := newPrefix()
			args := []string{"replay", bundled, "--end", "5m", "--rate", "max", "--topic-prefix", prefix}
			args = append(args, strings.Fields(expand(test.flags))...)
			if test.properties != "" {
				file := filepath.Join(t.TempDir(), "client.properties")
				writeFile(t, file, "%s\nsession.timeout.ms=45000\n", expand(test.properties))
				args = append(args, "--config", file)
			}
			p := tracekit(t).start(t, args...)
			if test.failure == "" {
				p.exits(t, 0, map[bool]string{true: "^$", false: "ignoring session.timeout.ms\n$"}[test.properties == ""])
				c.read(t, prefix).equals(t, want)
			} else {
				p.exits(t, 1, test.failure)
				between(t, "seconds until it failed", p.took.Seconds(), 0, 10)
			}
			all := p.stdout.String() + p.stderr.String()
			if strings.Contains(all, "swordfish") || strings.Contains(all, "tracekit-secret") {
				t.Errorf("a password is in %s", all)
			}
		})
	}
}

func TestExistingTopicsWithoutTheRightToCreate(t *testing.T) {
	c, prefix := threeBrokers(t), newPrefix()
	// Once a topic has an ACL, all that is not allowed is denied.
	mayWrite := kadm.NewACLs().Allow("User:tracekit").Topics(prefix).
		ResourcePatternType(kadm.ACLPatternPrefixed).Operations(kadm.OpWrite)
	must(c.admin(t).CreateACLs(t.Context(), mayWrite))
	mayNotCreate := kadm.NewACLs().Deny("User:tracekit").Clusters().
		ResourcePatternType(kadm.ACLPatternLiteral).Operations(kadm.OpCreate)
	must(c.admin(t).CreateACLs(t.Context(), mayNotCreate))
	for _, topic := range topics[1:] {
		c.create(t, prefix+topic, 3)
	}
	user := command{program: binary(t), env: []string{"TRACEKIT_PASSWORD=tracekit-secret"}}
	args := c.replayArgs(bundled, prefix, "--to", c.address(t, "sasl"), "--sasl", "plain", "--user", "tracekit")
	user.start(t, args...).exits(t, 1,
		"inductive_loops does not exist, and this user may not create it: have it created with 2 partitions")

	c.create(t, prefix+topics[0], 3)
	user.start(t, args...).exits(t, 0, "1 of the 3 partitions of .*inductive_loops will stay empty", "DescribeConfigs")
	c.read(t, prefix).equals(t, expected(t, bundled, "--partitions", "3"))
}

func TestTopicsAreCheckedBeforeSending(t *testing.T) {
	c := threeBrokers(t)
	for name, test := range map[string]struct {
		setting, flags string
		status         int
		says           string
	}{
		"too far ahead": {
			"", "--record-time event --event-time shifted --loop 7", 1,
			"1h10m0s ahead .* message.timestamp.after.max.ms of 3600000",
		},
		"not too far ahead": {"", "--record-time event --event-time shifted --loop 5", 0, "^$"},
		"too far behind": {
			"message.timestamp.before.max.ms=60000", "--record-time event", 1, "message.timestamp.before.max.ms",
		},
		"deleted at once": {"", "--record-time event", 0, `warning: timestamps will be \d+ days old.*retention.ms`},
		"kept for ever": {
			"retention.ms=-1", "--record-time event", 0, "^[^\n]*exactly-once delivery does not hold[^\n]*\n$",
		},
		"append time":       {"message.timestamp.type=LogAppendTime", "--record-time event", 0, "LogAppendTime"},
		"too large":         {"", "--pad 2MB", 1, "max.message.bytes of 1048588"},
		"large but allowed": {"max.message.bytes=3000000", "--pad 2MB --end 2", 0, "^$"},
		"a small limit":     {"max.message.bytes=2000", "", 0, "^$"},
		"too small a limit": {"max.message.bytes=120", "", 1, "max.message.bytes of 120"},
		"empty partitions":  {"", "--partitions 5", 0, "3 of the 5 partitions .* stay empty.*num.partitions"},
		"too many replicas": {"", "--replication 4", 1, "--replication no higher"},
		"weaker settings":   {"", "--acks 1 --linger 5ms --batch-bytes 16KiB --replication 2", 0, "^$"},
	} {
		t.Run(name, func(t *testing.T) {
			topic := newPrefix() + "counts"
			if test.setting != "" {
				c.create(t, topic, 2, test.setting)
			}
			topicFlags := []string{"--only", "loops", "--topic", "loops=" + topic, "--json"}
			args := c.replayArgs(bundled, "", slices.Concat(topicFlags, strings.Fields(test.flags))...)
			planned := tracekit(t).start(t, append(args, "--dry-run")...).exits(t, test.status, test.says)
			if test.setting == "" && len(c.describe(t, topic)) > 0 {
				t.Error("the dry run created the topic")
			}
			sent := tracekit(t).start(t, args...).exits(t, test.status, test.says)
			if test.status != 0 {
				if test.setting == "" && len(c.describe(t, topic)) > 0 {
					t.Error("the refused replay created the topic")
				}
				return
			}
			want := decode[summary](t, planned.stdout.String()).Sent
			var got int
			eventually(t, "the messages are replicated, as under --acks 1 they need not be yet", func() bool {
				lines := kcat.ok(t, "-C", "-b", c.brokers, "-t", topic, "-e", "-q", "-f", "%p\n",
					"-X", "fetch.wait.max.ms=20")
				got = strings.Count(lines, "\n")
				return got >= want
			})
			if got != want || decode[summary](t, sent.stdout.String()).Acknowledged != want || want == 0 {
				t.Errorf("the plan has %d messages, and the topic %d", want, got)
			}
		})
	}
}

func TestEmbeddedBrokerServesKcatInBoundedMemory(t *testing.T) {
	need(t, "kcat", "/proc/self/status")
	server := tracekit(t).start(t, "broker", "--listen", "127.0.0.1:0", "--memory", "20MB")
	eventually(t, "it serves", func() bool { return strings.Contains(server.stdout.String(), "\n") })
	c := cluster{brokers: strings.TrimSpace(server.stdout.String())}
	tracekit(t).ok(t, c.replayArgs(bundled, "small.")...)
	c.read(t, "small.").equals(t, expected(t, bundled))

	tracekit(t).ok(t, c.replayArgs(bundled, "large.", "--pad", "10kB", "--loop", "2", "--rate", "10000/s")...) // 600 MB
	_, peak, _ := strings.Cut(readFile(t, "/proc/"+strconv.Itoa(server.cmd.Process.Pid)+"/status"), "VmHWM:")
	between(t, "peak MB of the broker", decode[float64](t, strings.Fields(peak)[0])/1000, 20, 300)
}
