//go:build unix

package e2e

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/replay/kafka"
)

// tokenLifetime is short enough for each replay to outlast several tokens.
const tokenLifetime = 3 * time.Second

// newToken returns an unsigned JWT. The brokers of scripts/kafka check its scope, and hang up when it expires.
func newToken(scope string, lifetime time.Duration) string {
	encode := base64.RawURLEncoding.EncodeToString
	expiry := float64(time.Now().Add(lifetime).UnixMilli()) / 1000
	claims := fmt.Appendf(nil, `{"sub":"tracekit","scope":%q,"exp":%.3f}`, scope, expiry)
	return encode([]byte(`{"alg":"none"}`)) + "." + encode(claims) + "."
}

// issuer is a token endpoint on loopback.
type issuer struct {
	url    string
	issued atomic.Int64
	isDown atomic.Bool
}

func startIssuer(t *testing.T) *issuer {
	i := new(issuer)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		id, secret, _ := r.BasicAuth()
		switch {
		case i.isDown.Load():
			w.WriteHeader(http.StatusServiceUnavailable)
		case id != user || secret != password || r.FormValue("grant_type") != "client_credentials":
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprint(w, `{"error":"invalid_client"}`)
		default:
			i.issued.Add(1)
			fmt.Fprintf(w, `{"access_token":%q,"token_type":"Bearer","expires_in":%.0f}`,
				newToken(r.FormValue("scope"), tokenLifetime), tokenLifetime.Seconds())
		}
	}))
	t.Cleanup(server.Close)
	i.url = server.URL
	return i
}

func (i *issuer) flags() []string {
	return []string{"--token-url", i.url, "--token-scope", "kafka", "--user", user}
}

func TestOAuthTokensExpireMidReplayAndNothingIsLost(t *testing.T) {
	c, dir := threeBrokers(t), t.TempDir()
	address, want := c.address(t, "sasl"), expected(t, bundled)
	type run struct {
		issuer *issuer
		prefix string
		*process
	}
	runs := map[string]run{}
	start := func(name string, i *issuer, args ...string) {
		prefix := newPrefix()
		args = append([]string{"replay", bundled, "--to", address, "--topic-prefix", prefix, "--rate", "50x"}, args...)
		runs[name] = run{i, prefix, withPassword(t, password).start(t, args...)}
	}
	for name, more := range map[string]string{
		"batches": "", "records": "--path records", "resume": "--resume " + newPrefix(),
		"outage, batches": "", "outage, records": "--path records", "outage, resume": "--resume " + newPrefix(),
	} {
		i := startIssuer(t)
		start(name, i, append(i.flags(), strings.Fields(more)...)...)
	}
	for name, properties := range map[string]string{
		"Java": "sasl.jaas.config=org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required " +
			`clientId="tracekit" scope="kafka" extension_logicalCluster="lkc1";`,
		"librdkafka": "sasl.oauthbearer.method=oidc\nsasl.oauthbearer.client.id=tracekit\nsasl.oauthbearer.scope=kafka",
	} {
		i, file := startIssuer(t), filepath.Join(dir, name)
		writeFile(t, file, "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=OAUTHBEARER\n"+
			"sasl.oauthbearer.token.endpoint.url=%s\n%s", i.url, properties)
		start(name, i, "--config", file)
	}
	tokenFile := filepath.Join(dir, "token")
	renew := func() {
		writeFile(t, tokenFile+".new", "%s\n", newToken("kafka", tokenLifetime))
		check(t, os.Rename(tokenFile+".new", tokenFile))
	}
	renew()
	start("a file", nil, "--token-file", tokenFile)
	reading, recording := startIssuer(t), output(t)
	recorder := withPassword(t, password).start(t, append([]string{
		"record", "--from", address, "--topic", runs["batches"].prefix + "*", "--from-start", "-o", recording,
	}, reading.flags()...)...)

	// Each outage lasts long enough for the client to be without a token when it asks where the partitions are.
	for _, name := range []string{"outage, batches", "outage, records", "outage, resume"} {
		i := runs[name].issuer
		go func() {
			for i.issued.Load() < 2 && t.Context().Err() == nil {
				time.Sleep(10 * time.Millisecond)
			}
			i.isDown.Store(true)
			time.AfterFunc(2*tokenLifetime+time.Second, func() { i.isDown.Store(false) })
		}()
	}
	for waiting := true; waiting; renew() {
		select {
		case <-runs["a file"].done:
			waiting = false
		case <-time.After(tokenLifetime / 10):
		}
	}
	for name, r := range runs {
		t.Run(name, func(t *testing.T) {
			r.exits(t, 0)
			c.read(t, r.prefix).equals(t, want)
			if r.issuer != nil {
				between(t, "tokens issued", float64(r.issuer.issued.Load()), 3, 1+r.took.Seconds())
			}
		})
	}
	recorder.signal(syscall.SIGINT)
	recorder.exits(t, 0)
	between(t, "messages recorded", float64(recorded(t, recording).Messages()), float64(want.count()), float64(want.count()))
}

func TestOAuthsFailuresAreNamed(t *testing.T) {
	c, i := threeBrokers(t), startIssuer(t)
	expired := filepath.Join(t.TempDir(), "token")
	writeFile(t, expired, "%s", newToken("kafka", -time.Minute))
	for want, test := range map[string]struct {
		secret string
		flags  []string
	}{
		`gave no token for the client "tracekit" \(401.*invalid_client`: {"swordfish", i.flags()},
		"refused the token.*scope":                                      {password, append(i.flags(), "--token-scope", "other")},
		"refused the token.*expiry":                                     {"", []string{"--token-file", expired}},
		"token endpoint at 127.0.0.1.*connection refused": {
			password, append(i.flags(), "--token-url", "http://127.0.0.1:"+freePort(t)+"/?key=swordfish"),
		},
	} {
		args := append(c.replayArgs(bundled, newPrefix(), "--to", c.address(t, "sasl")), test.flags...)
		said := withPassword(t, test.secret).start(t, args...).exits(t, 1, want).stderr.String()
		if strings.Contains(said, "swordfish") || strings.Contains(said, password) || strings.Contains(said, "eyJ") {
			t.Errorf("a secret is in %s", said)
		}
	}
}

func TestPulsarTakesAClientCertificateForALogin(t *testing.T) {
	b, prefix := startBroker(t, "pulsar"), newPrefix()
	read := b.witness(t, prefix, map[string]int{"inductive_loops": 50})
	tracekit(t).start(t, "replay", bundled, "--only", "loops", "--messages", "50", "--rate", "max",
		"--topic-prefix", prefix, "--to", b.address(t, "tls"), "--tls-ca", filepath.Join(b.dir, "ca.pem"),
		"--tls-cert", filepath.Join(b.dir, "client.pem"), "--tls-key", filepath.Join(b.dir, "client.key")).exits(t, 0, "^$")
	between(t, "messages", float64(read().count()), 50, 50)
}

func TestAProgramsOwnTokensGetItIn(t *testing.T) {
	c, prefix := threeBrokers(t), newPrefix()
	sink, err := kafka.Dial(t.Context(), kafka.Config{
		Brokers: c.address(t, "sasl"),
		Token:   func(context.Context) (string, error) { return newToken("kafka", time.Minute), nil },
	})
	check(t, err)
	defer sink.Close()
	dataset := must(datasets.Open(bundled))
	defer dataset.Close()
	must(replay.Run(t.Context(), dataset, sink, replay.Options{Rate: replay.MaxRate(), TopicPrefix: prefix}))
	c.read(t, prefix).equals(t, expected(t, bundled))
}
