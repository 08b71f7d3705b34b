package auth

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

// OAuth is a login to Kafka by OAUTHBEARER.
type OAuth struct {
	Token Token
	// Extensions go along with the token. Confluent Cloud needs two.
	Extensions map[string]string
}

// TakeOAuth takes out the settings of OAUTHBEARER, under Java's names and under librdkafka's.
// A user and a password are the client's id and secret.
func (p Properties) TakeOAuth() (OAuth, error) {
	jaas := p.TakeJAAS()
	// These two only tell Java and librdkafka to use the token endpoint.
	p.Take("sasl.login.callback.handler.class")
	p.Take("sasl.oauthbearer.method")
	issuer := Issuer{
		URL:          p.Take("sasl.oauthbearer.token.endpoint.url"),
		ClientID:     cmp.Or(p.Take("sasl.username"), p.Take("sasl.oauthbearer.client.id"), jaas["clientId"]),
		ClientSecret: cmp.Or(p.Take("sasl.password"), p.Take("sasl.oauthbearer.client.secret"), jaas["clientSecret"]),
		Scope:        cmp.Or(p.Take("sasl.oauthbearer.scope"), jaas["scope"]),
	}
	if issuer.URL == "" {
		return OAuth{}, errors.New("OAUTHBEARER needs a source of tokens: " +
			"give --token-url or --token-file, or sasl.oauthbearer.token.endpoint.url")
	}
	var login OAuth
	var err error
	login.Extensions, err = extensionsOf(jaas, p.Take("sasl.oauthbearer.extensions"))
	if err != nil {
		return login, err
	}
	// Java has the issuer's certificates among the JAAS options.
	jaas.Override("ssl.ca.location", p.Take("https.ca.location"))
	issuer.TLS, err = jaas.TakeTLS()
	if err != nil {
		return login, fmt.Errorf("for the token endpoint, %w", err)
	}
	login.Token, err = issuer.Token()
	return login, err
}

// extensionsOf joins Java's extension_NAME options and librdkafka's list.
func extensionsOf(jaas Properties, list string) (map[string]string, error) {
	extensions := jaas.TakeBelow("extension_", "")
	for pair := range strings.SplitSeq(list, ",") {
		name, value, found := strings.Cut(pair, "=")
		if found {
			extensions[strings.TrimSpace(name)] = strings.TrimSpace(value)
		} else if strings.TrimSpace(pair) != "" {
			return nil, errors.New("sasl.oauthbearer.extensions has a name without a value: write NAME=VALUE")
		}
	}
	return extensions, nil
}
