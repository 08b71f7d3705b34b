package broker

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tracekit/tracekit/internal/broker/auth"
)

// DialTimeout bounds the wait for a broker's first answer.
const DialTimeout = 5 * time.Second

// Protocol describes the addresses of a broker that is reached at one URL, over TCP.
type Protocol struct {
	Name string
	// Scheme and Port are for plain connections, and TLSScheme and TLSPort for encrypted ones.
	Scheme, Port       string
	TLSScheme, TLSPort string
	// Parameters names the query parameters that an address may have.
	Parameters []string
	// HasPath says whether an address may have a path.
	HasPath bool
}

// Schemes returns both of the protocol's schemes.
func (p *Protocol) Schemes() []string { return []string{p.Scheme, p.TLSScheme} }

// Endpoint is where a broker is, and how to get in.
type Endpoint struct {
	// URL always has a port, and never a user.
	URL            url.URL
	User, Password string
	TLS            *tls.Config

	protocol *Protocol
}

// Parse reads an address. A user and a password in it win over the login's.
// Its errors never quote the address, since that may hold them.
func (p *Protocol) Parse(address string, login auth.Login) (Endpoint, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || !p.isWellFormed(u) {
		return Endpoint{}, fmt.Errorf("that is no %s address: write %s://[USER:PASSWORD@]HOST[:PORT], "+
			"with any @ : / # or %% in a password percent-encoded", p.Name, p.Scheme)
	}
	e := Endpoint{protocol: p, User: cmp.Or(u.User.Username(), login.User), Password: login.Password}
	if password, ok := u.User.Password(); ok {
		e.Password = password
	}
	e.URL = url.URL{Scheme: p.Scheme, Path: strings.TrimSuffix(u.Path, "/"), RawQuery: u.RawQuery}
	port := cmp.Or(u.Port(), p.Port)
	if login.TLS != nil || u.Scheme == p.TLSScheme {
		e.TLS = cmp.Or(login.TLS, &tls.Config{MinVersion: tls.VersionTLS12})
		e.URL.Scheme = p.TLSScheme
		port = cmp.Or(u.Port(), p.TLSPort)
	}
	e.URL.Host = net.JoinHostPort(u.Hostname(), port)

	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
		return Endpoint{}, fmt.Errorf("the %s address has no valid port: use one from 1 to 65535", p.Name)
	}
	if e.URL.Path != "" && !p.HasPath {
		return Endpoint{}, fmt.Errorf("an %s address takes no path: name topics with --topic or --topic-prefix", p.Name)
	}
	for name := range u.Query() {
		if !slices.Contains(p.Parameters, name) {
			return Endpoint{}, fmt.Errorf("the %s address has the parameter %q, which means nothing here: leave it out",
				p.Name, name)
		}
	}
	if e.User == "" && e.Password != "" {
		return Endpoint{}, errors.New("a password needs a user: give --user")
	}
	return e, nil
}

func (p *Protocol) isWellFormed(u *url.URL) bool {
	oneHost := u.Hostname() != "" && !strings.Contains(u.Host, ",")
	// A password with a bare / ? or # ends the host early, and the rest of it would be printed.
	spilledPassword := strings.Contains(u.Path+u.RawQuery, "@") || u.Fragment != ""
	return slices.Contains(p.Schemes(), u.Scheme) && oneHost && !spilledPassword
}

func (e Endpoint) String() string { return e.URL.String() }

// Dial returns a connection that is past its TLS handshake, if it has one.
func (e Endpoint) Dial(ctx context.Context) (net.Conn, error) {
	conn, err := DialTCP(ctx, e.URL.Host, e.TLS)
	if err != nil {
		return nil, e.Explain(err)
	}
	return conn, nil
}

// DialTCP connects to HOST:PORT within DialTimeout, with TLS unless secure is nil.
func DialTCP(ctx context.Context, address string, secure *tls.Config) (net.Conn, error) {
	dialer := &net.Dialer{Timeout: DialTimeout}
	if secure == nil {
		return dialer.DialContext(ctx, "tcp", address)
	}
	return (&tls.Dialer{NetDialer: dialer, Config: secure}).DialContext(ctx, "tcp", address)
}
