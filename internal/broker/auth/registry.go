package auth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/tracekit/tracekit/internal/broker/schemaregistry"
)

const registryPrefix = "schema.registry."

// TakeRegistry takes out the schema registry's settings.
// The user and the password go into the URL, and the certificates and tokens into the client.
func (p Properties) TakeRegistry() (schemaregistry.Registry, error) {
	first, _, _ := strings.Cut(p.Take(registryPrefix+"url"), ",")
	registry := schemaregistry.Registry{URL: first}
	address, err := schemaregistry.ParseURL(first)
	if first == "" || err != nil {
		return registry, nil //nolint:nilerr // The replay's own check reports a wrong URL.
	}
	if address.User == nil && p["basic.auth.user.info"] != "" {
		p.Take("basic.auth.credentials.source")
		user, password, _ := strings.Cut(p.Take("basic.auth.user.info"), ":")
		address.User = url.UserPassword(user, password)
		registry.URL = address.String()
	}
	registry.LookUpOnly = strings.EqualFold(p.Take("auto.register.schemas"), "false")

	secure, err := p.TakeBelow(registryPrefix, "ssl.").TakeTLS()
	if err != nil {
		return registry, fmt.Errorf("for the schema registry, %w", err)
	}
	// Confluent's clients take these with and without the registry's prefix.
	bearer := p.TakeBelow("", "bearer.auth.")
	maps.Copy(bearer, p.TakeBelow(registryPrefix, "bearer.auth."))
	transport := &bearerTransport{next: newTransport(secure), host: address.Host, headers: Properties{}}
	transport.headers.Override("target-sr-cluster", bearer["bearer.auth.logical.cluster"])
	transport.headers.Override("Confluent-Identity-Pool-Id", bearer["bearer.auth.identity.pool.id"])
	transport.token, err = registryToken(bearer, p)
	if err != nil {
		return registry, fmt.Errorf("for the schema registry, %w", err)
	}
	registry.Client = &http.Client{Transport: transport}
	return registry, nil
}

// registryToken returns nil if p asks for none. kafka has the properties of the login to Kafka.
func registryToken(p, kafka Properties) (Token, error) {
	issuer := Issuer{
		URL:          p["bearer.auth.issuer.endpoint.url"],
		ClientID:     p["bearer.auth.client.id"],
		ClientSecret: p["bearer.auth.client.secret"],
		Scope:        p["bearer.auth.scope"],
	}
	fixed := p["bearer.auth.token"]
	source := strings.ToUpper(p["bearer.auth.credentials.source"])
	switch {
	case source == "" && fixed == "" && issuer.URL == "":
		return nil, nil
	case source == "STATIC_TOKEN", source == "" && fixed != "":
		if !tokenSyntax.MatchString(fixed) {
			return nil, errors.New("bearer.auth.token holds no token: write just the token, without quotes")
		}
		return func(context.Context) (string, error) { return fixed, nil }, nil
	case cmp.Or(source, "OAUTHBEARER") == "OAUTHBEARER":
		return issuer.Token()
	case source == "SASL_OAUTHBEARER_INHERIT":
		login, err := maps.Clone(kafka).TakeOAuth()
		return login.Token, err
	}
	return nil, fmt.Errorf("bearer.auth.credentials.source is %q: "+
		"the choices are STATIC_TOKEN, OAUTHBEARER and SASL_OAUTHBEARER_INHERIT", source)
}

// bearerTransport adds a token to the requests for one host. So a redirect cannot take the token elsewhere.
type bearerTransport struct {
	next    http.RoundTripper
	host    string
	token   Token // It may be nil.
	headers Properties
}

func (t *bearerTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if t.token == nil || request.URL.Host != t.host {
		return t.next.RoundTrip(request)
	}
	token, err := t.token(request.Context())
	if err != nil {
		return nil, schemaregistry.LoginError{Err: err}
	}
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+token)
	for name, value := range t.headers {
		request.Header.Set(name, value)
	}
	return t.next.RoundTrip(request)
}
