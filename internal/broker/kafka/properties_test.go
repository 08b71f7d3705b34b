package kafka

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/tracekit/tracekit/internal/broker/auth"
)

const java = `# From the cloud console
bootstrap.servers=a:9092,b:9092
security.protocol=SASL_PLAINTEXT
sasl.mechanism=SCRAM-SHA-512
sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required \
    username="me" \
    password="p\\\\a;s=s ${é}";
linger.ms=5
batch.size=16384
max.request.size=100000
compression.type=zstd
compression.zstd.level=7
acks=all
session.timeout.ms=45000
`

func read(t *testing.T, text string) (Config, []string, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "client.properties")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	settings, err := (&auth.Access{ConfigFile: path}).Properties()
	if err != nil {
		return Config{}, nil, err
	}
	config, err := takeConfig(settings)
	return config, settings.Ignored(), err
}

func TestFilesAsPeopleHaveThem(t *testing.T) {
	want := Config{
		Brokers: "a:9092,b:9092", Mechanism: "SCRAM-SHA-512", User: "me", Password: `p\a;s=s ${é}`,
		Compression: "zstd:7", Acks: "all", Linger: 5 * time.Millisecond, BatchBytes: 16384, RequestBytes: 100_000,
	}
	withSchemes := strings.NewReplacer("acks=", "acks : ", "a:9092", "SASL_PLAINTEXT://a:9092")
	for name, text := range map[string]string{
		"Java":                java,
		"from Windows":        "\ufeff" + strings.ReplaceAll(java, "\n", "\r\n"),
		"Latin-1":             strings.ReplaceAll(java, "é", "\xe9"),
		"trailing spaces":     strings.ReplaceAll(java, "\n", "  \n"),
		"colons and schemes":  withSchemes.Replace(java),
		"single or no quotes": strings.NewReplacer(`"me"`, "me", `password="`, "password='", `";`, "';").Replace(java),
		"librdkafka, unescaped": "metadata.broker.list=a:9092,b:9092\nsecurity.protocol=sasl_plaintext\n" +
			"sasl.mechanisms=SCRAM-SHA-512\nsasl.username=me\nsasl.password=p\\a;s=s ${é}\n" +
			"queue.buffering.max.ms=5\nbatch.size=16384\ncompression.codec=zstd\ncompression.level=7\n" +
			"request.required.acks=all\nmessage.max.bytes=100000\nsession.timeout.ms=1",
	} {
		got, ignored, err := read(t, text)
		if err != nil || !reflect.DeepEqual(got, want) || fmt.Sprint(ignored) != "[session.timeout.ms]" {
			t.Errorf("%s: got %+v, ignoring %v, %v", name, got, ignored, err)
		}
	}
}

func TestMistakesAreNamedWithoutSecrets(t *testing.T) {
	for text, want := range map[string]string{
		strings.ReplaceAll(java, " \\\n", "\n"):           "keep it on one line",
		strings.Replace(java, "SASL_PLAINTEXT", "TLS", 1): "the choices are PLAINTEXT",
		strings.Replace(java, "sasl.mechanism=", "#", 1):  "GSSAPI",
		strings.Replace(java, "=5", "=5 # ms", 1):         "linger.ms",
		"ssl.key.password=p\\uhunter2":                    "double a backslash",
		"security.protocol=SSL\nssl.ca.location=/nowhere/ca.pem": "there is no authority's certificate " +
			"at /nowhere/ca.pem",
		"security.protocol=SSL\nssl.truststore.certificates=hunter2": "found no authority's certificate",
		strings.Repeat("#", 1<<20+1):                                 "limit of 1 MiB",
	} {
		_, _, err := read(t, text)
		got := fmt.Sprint(err)
		if !strings.Contains(got, want) || strings.Contains(got, "hunter2") || strings.Contains(got, "a;s") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	_, ignored, _ := read(t, "hunter2\nsasl.password=x")
	if fmt.Sprint(ignored) != "[sasl.password 1 more that look like no Kafka setting]" {
		t.Errorf("ignoring %v", ignored)
	}
}
