package auth

import (
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tracekit/tracekit/internal/broker/schemaregistry"
)

// Properties are client properties, under the names that Kafka's clients use.
// Each one that is used is taken out, so that the user can be told of the rest.
type Properties map[string]string

// Take removes a property and returns its value, or "" if there is none.
func (p Properties) Take(key string) string {
	value := p[key]
	delete(p, key)
	return value
}

// Override sets a property, unless the value is empty.
func (p Properties) Override(key, value string) {
	if value != "" {
		p[key] = value
	}
}

// UsesTLS reports whether security.protocol asks for TLS.
func (p Properties) UsesTLS() bool { return p.protocolIs("SSL", "SASL_SSL") }

// UsesSASL reports whether security.protocol asks for a login.
func (p Properties) UsesSASL() bool { return p.protocolIs("SASL_PLAINTEXT", "SASL_SSL") }

func (p Properties) protocolIs(names ...string) bool {
	return slices.Contains(names, strings.ToUpper(p["security.protocol"]))
}

// TakeLogin takes out the user, the password and the TLS settings.
func (p Properties) TakeLogin() (Login, error) {
	login := Login{User: p.Take("sasl.username"), Password: p.Take("sasl.password")}
	if !p.UsesTLS() {
		return login, nil
	}
	var err error
	login.TLS, err = p.TakeTLS()
	return login, err
}

// TakeRegistry takes out the schema registry's URL, and puts its user and password into it.
func (p Properties) TakeRegistry() string {
	first, _, _ := strings.Cut(p.Take("schema.registry.url"), ",")
	address, err := schemaregistry.ParseURL(first)
	// A wrong URL is left for the replay's own check to report.
	if err != nil || address.User != nil || p["basic.auth.user.info"] == "" {
		return first
	}
	p.Take("basic.auth.credentials.source")
	user, password, _ := strings.Cut(p.Take("basic.auth.user.info"), ":")
	address.User = url.UserPassword(user, password)
	return address.String()
}

var propertyName = regexp.MustCompile(`^[a-z][a-z0-9_]*(\.[\w-]+)+$|^(retries|debug|partitioner)$`)

// Ignored names what has not been taken out.
// A line that looks like no property may be a stray secret, so it is only counted.
func (p Properties) Ignored() []string {
	var names []string
	for _, key := range slices.Sorted(maps.Keys(p)) {
		if propertyName.MatchString(key) {
			names = append(names, key)
		}
	}
	if stray := len(p) - len(names); stray > 0 {
		names = append(names, fmt.Sprintf("%d more that look like no Kafka setting", stray))
	}
	return names
}
