// Package endpoint reads the URL of an MQTT, AMQP or Pulsar broker, and connects to it.
package endpoint

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Timeout bounds the wait for a first answer.
const Timeout = 5 * time.Second

// Protocol is one kind of broker.
type Protocol struct {
	Name string
	// The second of each is for TLS.
	Schemes, Ports [2]string
	// Parameters names those that an address may have, and Paths says whether it may have one.
	Parameters []string
	Paths      bool
}

// The protocols.
var (
	MQTT   = &Protocol{Name: "MQTT", Schemes: [2]string{"mqtt", "mqtts"}, Ports: [2]string{"1883", "8883"}}
	AMQP   = &Protocol{Name: "AMQP", Schemes: [2]string{"amqp", "amqps"}, Ports: [2]string{"5672", "5671"}, Parameters: []string{"as"}}
	Pulsar = &Protocol{Name: "Pulsar", Schemes: [2]string{"pulsar", "pulsar+ssl"}, Ports: [2]string{"6650", "6651"}, Parameters: []string{"admin"}, Paths: true}
)

// ProtocolOf returns nil for an address that is none of theirs.
func ProtocolOf(address string) *Protocol {
	scheme, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(address)), "://")
	for _, p := range []*Protocol{MQTT, AMQP, Pulsar} {
		if slices.Contains(p.Schemes[:], scheme) {
			return p
		}
	}
	return nil
}

// Endpoint is a broker, and how to get in.
type Endpoint struct {
	*Protocol
	URL            url.URL // with a port, and no user
	User, Password string
	TLS            *tls.Config
}

// Parse prefers the address's own user and password. Its errors never quote the address, which may hold them.
func (p *Protocol) Parse(address, user, password string, secure *tls.Config) (Endpoint, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || ProtocolOf(address) != p || u.Hostname() == "" || strings.Contains(u.Host, ",") || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") || u.Fragment != "" {
		return Endpoint{}, fmt.Errorf("that is no %s address: write %s://[USER:PASSWORD@]HOST[:PORT], with any @ : / # or %% in a password percent-encoded", p.Name, p.Schemes[0])
	}
	e := Endpoint{Protocol: p, User: cmp.Or(u.User.Username(), user), Password: password}
	if own, ok := u.User.Password(); ok {
		e.Password = own
	}
	variant := 0
	if secure != nil || u.Scheme == p.Schemes[1] {
		variant, e.TLS = 1, cmp.Or(secure, &tls.Config{MinVersion: tls.VersionTLS12})
	}
	port := cmp.Or(u.Port(), p.Ports[variant])
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
		return Endpoint{}, fmt.Errorf("the %s address has no valid port: use one from 1 to 65535", p.Name)
	}
	e.URL = url.URL{Scheme: p.Schemes[variant], Host: net.JoinHostPort(u.Hostname(), port), Path: strings.TrimSuffix(u.Path, "/"), RawQuery: u.RawQuery}
	if e.URL.Path != "" && !p.Paths {
		return Endpoint{}, fmt.Errorf("an %s address takes no path: name topics with --topic or --topic-prefix", p.Name)
	}
	for name := range u.Query() {
		if !slices.Contains(p.Parameters, name) {
			return Endpoint{}, fmt.Errorf("the %s address has the parameter %q, which means nothing here: leave it out", p.Name, name)
		}
	}
	if e.User == "" && e.Password != "" {
		return Endpoint{}, errors.New("a password needs a user: give --user")
	}
	return e, nil
}

func (e Endpoint) String() string { return e.URL.String() }

// Dial returns a connection that is past its TLS handshake, if it has one.
func (e Endpoint) Dial(ctx context.Context) (conn net.Conn, err error) {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	if e.TLS != nil {
		conn, err = (&tls.Dialer{Config: e.TLS}).DialContext(ctx, "tcp", e.URL.Host)
	} else {
		conn, err = new(net.Dialer).DialContext(ctx, "tcp", e.URL.Host)
	}
	if err != nil {
		return nil, e.Explain(err)
	}
	return conn, nil
}

// Explain says why no connection came about.
func (e Endpoint) Explain(err error) error {
	op, _ := errors.AsType[*net.OpError](err)
	switch known := Diagnose(err, e.TLS); {
	case errors.Is(err, context.Canceled):
		return context.Canceled
	case known != nil:
		return known
	case errors.Is(err, context.DeadlineExceeded) || op != nil && op.Timeout():
		return fmt.Errorf("no %s broker answers at %s within %s: check the address, that the broker runs, and whether it wants TLS", e.Name, e.URL.Host, Timeout)
	case op != nil && op.Op == "dial":
		return fmt.Errorf("no %s broker answers at %s (%w): check the address and that the broker runs", e.Name, e.URL.Host, op.Err)
	}
	if e.TLS != nil {
		return fmt.Errorf("what listens at %s does not answer in %s over TLS (%w): check the port, and whether it wants a client certificate or no TLS", e.URL.Host, e.Name, err)
	}
	return fmt.Errorf("what listens at %s does not answer in %s (%w): check the port, and whether it wants TLS (%s://)", e.URL.Host, e.Name, err, e.Schemes[1])
}

// RefusedLogin is the error for a broker that will not have us.
func (e Endpoint) RefusedLogin() error {
	if e.User == "" {
		return Denial{fmt.Errorf("the broker at %s demands a user and a password: give --user, and --password-file or $TRACEKIT_PASSWORD", e.URL.Host)}
	}
	return Denial{fmt.Errorf("the broker refused the password of user %q: check both", e.User)}
}

// Diagnose explains the failures that are alike for every broker, and returns nil for the rest.
func Diagnose(err error, secure *tls.Config) error {
	op, _ := errors.AsType[*net.OpError](err)
	certificate, _ := errors.AsType[*tls.CertificateVerificationError](err)
	_, wrongHost := errors.AsType[x509.HostnameError](err)
	switch {
	case errors.Is(err, syscall.EMFILE):
		return errors.New("this process may open no more connections: raise ulimit -n, or use fewer publishers and subscribers")
	case wrongHost:
		return fmt.Errorf("the broker's certificate is for another host (%w): connect by a name that it lists", certificate.Err)
	case certificate != nil:
		return fmt.Errorf("the broker's certificate is not trusted (%w): name the authority that signed it with --tls-ca", certificate.Err)
	case op == nil || op.Op != "remote error":
		return nil
	case secure == nil || len(secure.Certificates) == 0:
		return Denial{fmt.Errorf("the broker demands a client certificate (%w): give --tls-cert and --tls-key", op.Err)}
	}
	return Denial{fmt.Errorf("the broker refused our client certificate (%w): give one that its authority signed, with --tls-cert and --tls-key", op.Err)}
}
