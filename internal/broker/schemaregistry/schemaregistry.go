// Package schemaregistry finds the ids of messages' schemas in a registry that has Confluent's API.
package schemaregistry

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/sr"

	"github.com/tracekit/tracekit/internal/wire"
)

const timeout = 10 * time.Second

// Registry is where a registry is, and how to get in.
type Registry struct {
	// URL may hold a user and a password.
	URL string
	// Client may be nil.
	Client *http.Client
	// LookUpOnly keeps from registering a schema that the registry does not have.
	LookUpOnly bool
}

// LoginError is a Client's error when it has nothing to log in with. It names its own remedy.
type LoginError struct{ Err error }

func (e LoginError) Error() string { return e.Err.Error() }
func (e LoginError) Unwrap() error { return e.Err }

// ParseURL reads a registry's URL, which may hold a user and a password.
func ParseURL(text string) (*url.URL, error) {
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	address, err := url.Parse(text)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		// The text stays out of the message, since it may hold a password.
		return nil, errors.New("the schema registry's address is not a URL: " +
			"write http://HOST:PORT or https://USER:PASSWORD@HOST")
	}
	return address, nil
}

// ID returns the id that the schema for some settings has under the subject TOPIC-value.
// It registers the schema, or only looks it up for an account that may not register.
func (r Registry) ID(ctx context.Context, topic string, s wire.Settings) (int, error) {
	address, err := ParseURL(r.URL)
	if err != nil {
		return 0, err
	}
	user := address.User
	address.User = nil
	client, err := r.newClient(address, user)
	if err != nil {
		return 0, err
	}
	subject := topic + "-value"
	entry := sr.Schema{Schema: wire.SchemaOf(s), Type: sr.TypeAvro}
	if s.Format == wire.Protobuf {
		entry.Type = sr.TypeProtobuf
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	if !r.LookUpOnly {
		const anyID, anyVersion = -1, -1
		id, err := client.RegisterSchema(ctx, subject, entry, anyID, anyVersion)
		if err == nil {
			return id, nil
		}
		if !mayNotRegister(err) {
			return 0, fmt.Errorf("the schema registry at %s did not take the schema for %s %w",
				address, subject, explain(err))
		}
	}
	found, err := client.LookupSchema(ctx, subject, entry)
	switch {
	case err == nil:
		return found.ID, nil
	case statusOf(err) == http.StatusNotFound:
		return 0, fmt.Errorf("the schema registry at %s does not have the schema for %s, and it may not be "+
			"registered from here: have the one from tracekit info --schema %s registered", address, subject, s.Format)
	}
	return 0, fmt.Errorf("the schema registry at %s did not look up the schema for %s %w",
		address, subject, explain(err))
}

// mayNotRegister reports whether an account lacks the right, or the registry is read-only.
func mayNotRegister(err error) bool {
	const operationNotPermitted = 42205
	refusal, ok := errors.AsType[*sr.ResponseError](err)
	return ok && (isDenial(refusal.StatusCode) || refusal.ErrorCode == operationNotPermitted)
}

func isDenial(status int) bool {
	return status == http.StatusUnauthorized || status == http.StatusForbidden
}

// statusOf returns zero if the registry has not answered.
func statusOf(err error) int {
	if refusal, ok := errors.AsType[*sr.ResponseError](err); ok {
		return refusal.StatusCode
	}
	return 0
}

// explain returns the cause in brackets, and then the remedy.
func explain(err error) error {
	if login, ok := errors.AsType[LoginError](err); ok {
		return fmt.Errorf("since %w", login.Err)
	}
	remedy := "check its address and that it runs"
	op, _ := errors.AsType[*net.OpError](err)
	switch status := statusOf(err); {
	case isDenial(status):
		remedy = "check its user and password, or its token"
	case status == http.StatusConflict:
		remedy = "the subject has another schema, so choose other topics with --topic-prefix"
	case errors.As(err, new(*tls.CertificateVerificationError)):
		remedy = "name the authority that signed its certificate with --registry-ca"
	case op != nil && op.Op == "remote error": // This is how package tls reports an alert.
		remedy = "give a client certificate that it trusts, with --registry-cert and --registry-key"
	}
	if refusal, ok := errors.AsType[*sr.ResponseError](err); ok {
		err = fmt.Errorf("status %d: %.200s", refusal.StatusCode, refusal.Message)
	}
	return fmt.Errorf("(%w): %s", err, remedy)
}

func (r Registry) newClient(address *url.URL, user *url.Userinfo) (*sr.Client, error) {
	options := []sr.ClientOpt{
		sr.URLs(strings.TrimSuffix(address.String(), "/")),
		sr.HTTPClient(cmp.Or(r.Client, http.DefaultClient)),
		sr.UserAgent("tracekit"),
	}
	if user != nil {
		password, _ := user.Password()
		options = append(options, sr.BasicAuth(user.Username(), password))
	}
	return sr.NewClient(options...)
}
