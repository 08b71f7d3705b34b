// Package schemaregistry enters the schemas of messages in a registry that has Confluent's API.
package schemaregistry

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/sr"

	"github.com/tracekit/tracekit/internal/wire"
)

const timeout = 10 * time.Second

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

// Register enters the schema for some settings under the subject TOPIC-value, and returns its id.
func Register(ctx context.Context, registry, topic string, s wire.Settings) (int, error) {
	address, err := ParseURL(registry)
	if err != nil {
		return 0, err
	}
	user := address.User
	address.User = nil
	client, err := newClient(address, user)
	if err != nil {
		return 0, err
	}
	entry := sr.Schema{Schema: wire.SchemaOf(s), Type: sr.TypeAvro}
	if s.Format == wire.Protobuf {
		entry.Type = sr.TypeProtobuf
	}
	const anyID, anyVersion = -1, -1
	id, err := client.RegisterSchema(ctx, topic+"-value", entry, anyID, anyVersion)
	if err == nil {
		return id, nil
	}
	remedy := "check its address and that it runs"
	if refusal, ok := errors.AsType[*sr.ResponseError](err); ok {
		err = fmt.Errorf("status %d: %.200s", refusal.StatusCode, refusal.Message)
		switch refusal.StatusCode {
		case http.StatusUnauthorized, http.StatusForbidden:
			remedy = "check its user and password"
		case http.StatusConflict:
			remedy = "the subject has another schema, so choose other topics with --topic-prefix"
		}
	}
	return 0, fmt.Errorf("the schema registry at %s did not take the schema for %s-value (%w): %s",
		address, topic, err, remedy)
}

func newClient(address *url.URL, user *url.Userinfo) (*sr.Client, error) {
	options := []sr.ClientOpt{
		sr.URLs(strings.TrimSuffix(address.String(), "/")),
		sr.HTTPClient(&http.Client{Timeout: timeout}),
		sr.UserAgent("tracekit"),
	}
	if user != nil {
		password, _ := user.Password()
		options = append(options, sr.BasicAuth(user.Username(), password))
	}
	return sr.NewClient(options...)
}
