package wire

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/sr"
)

const registryTimeout = 10 * time.Second

// ParseRegistry reads a schema registry's URL, which may hold a user and a password.
func ParseRegistry(text string) (*url.URL, error) {
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	address, err := url.Parse(text)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		// The text stays out of the message, since it may hold a password.
		return nil, errors.New("the schema registry's address is not a URL: write http://HOST:PORT or https://USER:PASSWORD@HOST")
	}
	return address, nil
}

// Register enters the schema for some settings under the subject TOPIC-value, and returns its id.
func Register(ctx context.Context, registry, topic string, s Settings) (int, error) {
	address, err := ParseRegistry(registry)
	if err != nil {
		return 0, err
	}
	user := address.User
	address.User = nil
	options := []sr.ClientOpt{sr.URLs(strings.TrimSuffix(address.String(), "/")), sr.HTTPClient(&http.Client{Timeout: registryTimeout}), sr.UserAgent("tracekit")}
	if password, _ := user.Password(); user != nil {
		options = append(options, sr.BasicAuth(user.Username(), password))
	}
	client, err := sr.NewClient(options...)
	if err != nil {
		return 0, err
	}
	entry := sr.Schema{Schema: Schema(s.Format, s.Pad > 0, s.Table), Type: sr.TypeAvro}
	if s.Format == Protobuf {
		entry.Type = sr.TypeProtobuf
	}
	const anyID, anyVersion = -1, -1
	id, err := client.RegisterSchema(ctx, topic+"-value", entry, anyID, anyVersion)
	if err == nil {
		return id, nil
	}
	remedy := "check its address and that it runs"
	if refusal, ok := errors.AsType[*sr.ResponseError](err); ok {
		switch err = fmt.Errorf("status %d: %.200s", refusal.StatusCode, refusal.Message); refusal.StatusCode {
		case http.StatusUnauthorized, http.StatusForbidden:
			remedy = "check its user and password"
		case http.StatusConflict:
			remedy = "the subject has another schema, so choose other topics with --topic-prefix"
		}
	}
	return 0, fmt.Errorf("the schema registry at %s did not take the schema for %s-value (%w): %s", address, topic, err, remedy)
}
