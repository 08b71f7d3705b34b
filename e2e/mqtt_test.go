//go:build unix

package e2e

import (
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// webSockets returns the address at which scripts/mosquitto serves those, beside one of its others.
func webSockets(t *testing.T, address string) string {
	u := must(url.Parse(address))
	u.Scheme = strings.Replace(u.Scheme, "mqtt", "ws", 1)
	u.Host = fmt.Sprintf("%s:%d", u.Hostname(), decode[int](t, u.Port())+2)
	return u.String()
}

func TestMQTTAsItIsDeployed(t *testing.T) {
	b := startBroker(t, "mosquitto")
	want := b.deliver(t, awkward(t))
	secure := strings.Replace(b.address(t, "tls"), "://", "://"+user+":"+password+"@", 1)
	for name, options := range map[string]string{
		"3.1.1 at QoS 0":     "--qos 0 --to " + b.open(t) + "?version=3.1.1",
		"3.1.1 at QoS 2":     "--qos 2 --client-id meter --to " + b.open(t) + "?version=3.1.1",
		"WebSockets":         "--to " + webSockets(t, b.open(t)),
		"3.1.1 over TLS too": "--to " + webSockets(t, secure) + "/mqtt?version=3.1.1 --tls-ca " + filepath.Join(b.dir, "ca.pem"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got := b.deliverUnder(t, "site/"+newPrefix()+"/", awkward(t), strings.Fields(options)...)
			if !maps.EqualFunc(got, want, slices.Equal) {
				t.Errorf("got %d messages, want %d, or other bytes", got.count(), want.count())
			}
		})
	}
}

func TestMQTTConnectionsOfOneRunShareAChosenID(t *testing.T) {
	b := startBroker(t, "mosquitto")
	p := startBench(t, webSockets(t, b.open(t)),
		awkward(t)+" --rate 90x --publishers 2 --consumers 2 --client-id meter --topic-prefix site/a/")
	wantDelivery(t, p.result(t), expected(t, awkward(t)).count(), 0, 0, 0)
	if strings.Contains(p.stderr.String(), "broke") {
		t.Errorf("one has put another out: %s", p.stderr.String())
	}

	// A broker hangs up on a client when another comes with its id, which shows what that is.
	to := must(url.Parse(b.open(t)))
	sender := startMonitored(t, "replay", bundled, "--to", to.String(), "--client-id", "meter", "--rate", "100/s")
	command{program: "mosquitto_pub"}.ok(t, "-h", "127.0.0.1", "-p", to.Port(), "-u", user, "-P", password, "-i", "meter", "-t", "x", "-n")
	sender.says(t, "connecting again")
	if errors := sender.status(t).Errors; errors == 0 {
		t.Error("the status counts no error")
	}
}

func TestMQTT311AtQoS2SurvivesBrokenConnectionsExactlyOnce(t *testing.T) {
	b := startBroker(t, "mosquitto")
	address := must(url.Parse(b.open(t) + "?version=3.1.1"))
	dir, prefix := output(t), "site/"+newPrefix()+"/"
	recorder := startMonitored(t, "record", "--from", address.String(), "--topic", prefix, "-o", dir).awaitRecording(t)
	var cuts func() int
	address.Host, cuts = cuttingProxy(t, address.Host, 100_000)
	got := b.deliverUnder(t, prefix, awkward(t), "--to", address.String(), "--qos", "2")
	if want := expected(t, awkward(t)).count(); got.count() != want || recorder.status(t).Messages != want {
		t.Errorf("%d arrived and %d were recorded, want %d", got.count(), recorder.status(t).Messages, want)
	}
	between(t, "cuts", float64(cuts()), 2, 1000)
}
