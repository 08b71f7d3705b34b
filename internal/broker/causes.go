package broker

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"regexp"
	"syscall"
)

// Denial is the error of a broker that answers, but refuses this user's login or rights.
type Denial struct{ Err error }

func (d Denial) Error() string { return d.Err.Error() }
func (d Denial) Unwrap() error { return d.Err }

// Denied reports whether an error is a Denial.
func Denied(err error) bool { return errors.As(err, new(Denial)) }

var socketAddresses = regexp.MustCompile(`(read|write) tcp \S+->\S+: `)

// Brief returns an error's text without the ports of its connection, so that a thousand broken connections
// give one warning. It works on the text because not all clients wrap their errors.
func Brief(cause error) string { return socketAddresses.ReplaceAllString(cause.Error(), "") }

// Broke is the error for a connection that has ended unasked.
func (e Endpoint) Broke(cause error) error {
	return fmt.Errorf("the connection to %s broke (%w): see the broker's log", e.URL.Host, cause)
}

// RefusedLogin is the error for a broker that does not let us in.
func (e Endpoint) RefusedLogin() error {
	if e.User == "" && e.TLS != nil && len(e.TLS.Certificates) > 0 {
		return Denial{fmt.Errorf("the broker at %s does not take our client certificate for a login: "+
			"give one that it knows, or --user and a password", e.URL.Host)}
	}
	if e.User == "" {
		return Denial{fmt.Errorf("the broker at %s demands a user and a password: "+
			"give --user, and --password-file or $TRACEKIT_PASSWORD", e.URL.Host)}
	}
	return Denial{fmt.Errorf("the broker refused the password of user %q: check both", e.User)}
}

// Explain names the cause of a failure to connect, and the remedy.
func (e Endpoint) Explain(err error) error {
	if errors.Is(err, context.Canceled) {
		return context.Canceled
	}
	if known := Diagnose(err, e.TLS); known != nil {
		return known
	}
	name, host := e.protocol.Name, e.URL.Host
	op, _ := errors.AsType[*net.OpError](err)
	switch {
	case errors.Is(err, context.DeadlineExceeded), op != nil && op.Timeout():
		return fmt.Errorf("no %s broker answers at %s within %s: "+
			"check the address, that the broker runs, and whether it wants TLS", name, host, DialTimeout)
	case op != nil && op.Op == "dial":
		return fmt.Errorf("no %s broker answers at %s (%w): check the address and that the broker runs",
			name, host, op.Err)
	case e.TLS != nil:
		return fmt.Errorf("what listens at %s does not answer in %s over TLS (%w): "+
			"check the port, and whether it wants a client certificate or no TLS", host, name, err)
	}
	return fmt.Errorf("what listens at %s does not answer in %s (%w): check the port, and whether it wants TLS (%s://)",
		host, name, err, e.protocol.TLSScheme)
}

// Diagnose explains the failures to connect that are alike for every broker, and returns nil for the rest.
func Diagnose(err error, secure *tls.Config) error {
	if errors.Is(err, syscall.EMFILE) {
		return errors.New("this process may open no more connections: " +
			"raise ulimit -n, or use fewer publishers and subscribers")
	}
	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		if errors.As(err, new(x509.HostnameError)) {
			return fmt.Errorf("the broker's certificate is for another host (%w): connect by a name that it lists",
				certificate.Err)
		}
		return fmt.Errorf("the broker's certificate is not trusted (%w): "+
			"name the authority that signed it with --tls-ca", certificate.Err)
	}
	// Package tls reports an alert from the other side as a "remote error".
	op, _ := errors.AsType[*net.OpError](err)
	if op == nil || op.Op != "remote error" {
		return nil
	}
	if secure == nil || len(secure.Certificates) == 0 {
		return Denial{fmt.Errorf("the broker demands a client certificate (%w): give --tls-cert and --tls-key", op.Err)}
	}
	return Denial{fmt.Errorf("the broker refused our client certificate (%w): "+
		"give one that its authority signed, with --tls-cert and --tls-key", op.Err)}
}
