package auth

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/tracekit/tracekit/internal/broker/schemaregistry"
)

const registryPrefix = "schema.registry."

// IsForRegistry reports whether any setting of the schema registry is given.
func (a *Access) IsForRegistry() bool {
	return a.RegistryCA+a.RegistryCert+a.RegistryKey+a.RegistryTokenFile != ""
}

func (a *Access) overrideRegistry(p Properties) {
	p.Override(registryPrefix+"ssl.ca.location", a.RegistryCA)
	p.Override(registryPrefix+"ssl.certificate.location", a.RegistryCert)
	p.Override(registryPrefix+"ssl.key.location", a.RegistryKey)
	if a.RegistryTokenFile != "" {
		p[registryPrefix+"bearer.auth.credentials.source"] = "OAUTHBEARER"
		p[registryPrefix+"bearer.auth.issuer.endpoint.url"] = fileURL(a.RegistryTokenFile)
	}
}

// TakeRegistry takes the schema registry's settings out of some properties, and lets those of the access win.
// The user and the password go into the URL, and the certificates and tokens into the client.
func (a *Access) TakeRegistry(p Properties) (schemaregistry.Registry, error) {
	a.overrideRegistry(p)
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

	own := p.TakeBelow(registryPrefix, "ssl.")
	secure, err := own.TakeTLS()
	if err != nil {
		return registry, fmt.Errorf("for the schema registry, %w", err)
	}
	// What is left goes back, to be named among the ignored properties.
	for key, value := range own {
		p[registryPrefix+key] = value
	}
	transport := &bearerTransport{next: newTransport(secure), host: address.Host, headers: Properties{}}
	transport.headers.Override("target-sr-cluster", p.takeBearer("logical.cluster"))
	transport.headers.Override("Confluent-Identity-Pool-Id", p.takeBearer("identity.pool.id"))
	transport.token, err = p.takeRegistryToken(secure)
	if err != nil {
		return registry, fmt.Errorf("for the schema registry, %w", err)
	}
	registry.Client = &http.Client{Transport: transport}
	return registry, nil
}

// takeBearer takes out a setting that Confluent's clients know with and without the registry's prefix.
func (p Properties) takeBearer(name string) string {
	return cmp.Or(p.Take(registryPrefix+"bearer.auth."+name), p.Take("bearer.auth."+name))
}

// takeRegistryToken returns nil if p asks for none. A token endpoint is reached with the registry's TLS settings.
func (p Properties) takeRegistryToken(secure *tls.Config) (Token, error) {
	issuer := Issuer{
		URL:          p.takeBearer("issuer.endpoint.url"),
		ClientID:     p.takeBearer("client.id"),
		ClientSecret: p.takeBearer("client.secret"),
		Scope:        p.takeBearer("scope"),
		TLS:          secure,
		caFlag:       "--registry-ca",
	}
	fixed := p.takeBearer("token")
	source := strings.ToUpper(p.takeBearer("credentials.source"))
	switch {
	case source == "" && fixed == "" && issuer.URL == "":
		return nil, nil
	case source == "STATIC_TOKEN", source == "" && fixed != "":
		if !tokenSyntax.MatchString(fixed) {
			return nil, errors.New("bearer.auth.token holds no token: write just the token, without quotes")
		}
		return func(context.Context) (string, error) { return fixed, nil }, nil
	case cmp.Or(source, "OAUTHBEARER") == "OAUTHBEARER":
		if !strings.HasPrefix(issuer.URL, "file:") && (issuer.ClientID == "" || issuer.ClientSecret == "") {
			return nil, errors.New("a token endpoint needs bearer.auth.client.id and bearer.auth.client.secret")
		}
		return issuer.Token()
	case source == "SASL_OAUTHBEARER_INHERIT":
		login, err := maps.Clone(p).TakeOAuth()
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
