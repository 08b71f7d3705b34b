// Package auth gathers what gets a client into a broker: a login, and TLS certificates.
//
// They come from flags and from a file of Java or librdkafka client properties.
// The flags are turned into the same properties, so the two cannot differ in meaning.
package auth

import (
	"cmp"
	"crypto/tls"
	"errors"
	"maps"
	"os"
	"strings"
)

// Access says how to get into a broker. The other fields take the place of the same properties in ConfigFile.
type Access struct {
	// ConfigFile holds client properties.
	ConfigFile string
	// TLS turns TLS on, as does any of the three files.
	TLS                       bool
	CAFile, CertFile, KeyFile string
	// Mechanism is Kafka's SASL mechanism.
	Mechanism          string
	User, PasswordFile string
	// TokenURL or TokenFile turns OAUTHBEARER on. The other three go with it.
	TokenURL, TokenFile             string
	TokenCA, Scope, TokenExtensions string
	// ClientID names the client to the broker.
	ClientID string
	// These get the client into the schema registry.
	RegistryCA, RegistryCert, RegistryKey, RegistryTokenFile string

	// loaded is kept because a file may be a pipe, which can be read only once.
	loaded Properties
}

// Login is what a broker other than Kafka can use of an Access.
type Login struct {
	User, Password string
	// TLS is nil for a plain connection.
	TLS *tls.Config
}

// EnvironmentPassword returns the password for a user who has been given none.
func EnvironmentPassword() string { return os.Getenv("TRACEKIT_PASSWORD") }

// Properties returns all of the access as client properties, in a copy that the caller may take from.
// The first call reads the files, and later changes to the fields have no effect.
func (a *Access) Properties() (Properties, error) {
	if a.loaded == nil {
		loaded, err := a.load()
		if err != nil {
			return nil, err
		}
		a.loaded = loaded
	}
	return maps.Clone(a.loaded), nil
}

func (a *Access) load() (Properties, error) {
	p := Properties{}
	if a.ConfigFile != "" {
		var err error
		p, err = readProperties(a.ConfigFile)
		if err != nil {
			return nil, err
		}
	}
	p.Override("ssl.ca.location", a.CAFile)
	p.Override("ssl.certificate.location", a.CertFile)
	p.Override("ssl.key.location", a.KeyFile)
	p.Override("sasl.mechanism", a.Mechanism)
	p.Override("sasl.username", a.User)
	p.Override("client.id", a.ClientID)
	if err := a.overrideOAuth(p); err != nil {
		return nil, err
	}

	// MSK offers IAM only over TLS.
	useIAM := strings.Contains(strings.ToUpper(a.Mechanism), "IAM")
	useTLS := p.UsesTLS() || a.TLS || a.CAFile != "" || a.CertFile != "" || a.KeyFile != "" || useIAM
	useSASL := p.UsesSASL() || a.AsksForSASL() || a.User != ""
	switch {
	case useTLS && useSASL:
		p["security.protocol"] = "SASL_SSL"
	case useTLS:
		p["security.protocol"] = "SSL"
	case useSASL:
		p["security.protocol"] = "SASL_PLAINTEXT"
	}

	switch {
	case a.PasswordFile != "":
		text, err := readText(a.PasswordFile, "password file")
		if err != nil {
			return nil, err
		}
		p["sasl.password"] = strings.TrimRight(text, "\n")
	case p["sasl.mechanism"] != "":
		p.Override("sasl.password", EnvironmentPassword())
	}
	return p, nil
}

// AsksForSASL reports whether a mechanism or a source of tokens is named. Only Kafka takes those.
func (a *Access) AsksForSASL() bool { return a.Mechanism != "" || a.asksForOAuth() }

func (a *Access) asksForOAuth() bool {
	return a.TokenURL+a.TokenFile+a.TokenCA+a.Scope+a.TokenExtensions != ""
}

func (a *Access) overrideOAuth(p Properties) error {
	switch {
	case !a.asksForOAuth():
		return nil
	case a.TokenURL != "" && a.TokenFile != "":
		return errors.New("--token-url and --token-file both say where tokens come from: give one")
	case a.Mechanism != "" && !strings.EqualFold(a.Mechanism, "OAUTHBEARER"):
		return errors.New("the --token flags are for OAUTHBEARER: leave them or --sasl out")
	}
	p["sasl.mechanism"] = "OAUTHBEARER"
	p.Override("sasl.oauthbearer.token.endpoint.url", cmp.Or(a.TokenURL, fileURL(a.TokenFile)))
	p.Override("sasl.oauthbearer.scope", a.Scope)
	p.Override("sasl.oauthbearer.extensions", a.TokenExtensions)
	p.Override("https.ca.location", a.TokenCA)
	return nil
}

// fileURL returns "" for no path.
func fileURL(path string) string {
	if path == "" {
		return ""
	}
	return "file://" + path
}
