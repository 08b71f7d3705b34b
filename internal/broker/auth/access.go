// Package auth gathers what gets a client into a broker: a login, and TLS certificates.
//
// They come from flags and from a file of Java or librdkafka client properties.
// The flags are turned into the same properties, so the two cannot differ in meaning.
package auth

import (
	"crypto/tls"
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

	useTLS := p.UsesTLS() || a.TLS || a.CAFile != "" || a.CertFile != "" || a.KeyFile != ""
	useSASL := p.UsesSASL() || a.Mechanism != "" || a.User != ""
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
