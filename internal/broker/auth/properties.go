package auth

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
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

// TakeBelow takes out the properties whose names start with a prefix and then with some text.
// It returns them without the prefix.
func (p Properties) TakeBelow(prefix, start string) Properties {
	below := Properties{}
	for key := range p {
		if strings.HasPrefix(key, prefix+start) {
			below[key[len(prefix):]] = p.Take(key)
		}
	}
	return below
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
