package main

import (
	"errors"
	"maps"
	"os"

	"github.com/spf13/pflag"

	"github.com/tracekit/tracekit/internal/clientconfig"
)

// access holds the flags that get us into a broker. Most stand for a client
// property, and take the place of the same one in --config.
type access struct {
	given                    clientconfig.Settings
	configFile, passwordFile string
	tls                      bool

	loaded clientconfig.Settings // once, since a file may be a pipe
}

func newAccess() *access { return &access{given: clientconfig.Settings{}} }

// setter makes a flag of a property.
func setter(settings clientconfig.Settings, property string) func(string) error {
	return func(value string) error {
		if settings[property] = value; value == "" {
			return errors.New("it is empty") // as when a command that should give it has failed
		}
		return nil
	}
}

func (a *access) accessFlags(flags *pflag.FlagSet) {
	flags.StringVar(&a.configFile, "config", "", "read Java or librdkafka client properties from `FILE`; flags win")
	flags.BoolVar(&a.tls, "tls", false, "connect with TLS; the other --tls flags imply it")
	flags.Func("tls-ca", "trust the authority in `FILE` (default: the system's)", setter(a.given, "ssl.ca.location"))
	flags.Func("tls-cert", "the client certificate's `FILE`, for mutual TLS", setter(a.given, "ssl.certificate.location"))
	flags.Func("tls-key", "its key's `FILE`", setter(a.given, "ssl.key.location"))
	flags.Func("sasl", "log in to Kafka by `MECHANISM`: plain, scram-sha-256 or scram-sha-512", setter(a.given, "sasl.mechanism"))
	flags.Func("user", "the user's `NAME`; on Pulsar, token makes the password a token", setter(a.given, "sasl.username"))
	flags.StringVar(&a.passwordFile, "password-file", "", "read the password from `FILE` (default: $TRACEKIT_PASSWORD)")
}

// settings returns a copy, from which the caller may take.
func (a *access) settings() (settings clientconfig.Settings, err error) {
	if a.loaded != nil {
		return a.loaded.Clone(), nil
	}
	settings = clientconfig.Settings{}
	if a.configFile != "" {
		if settings, err = clientconfig.Read(a.configFile); err != nil {
			return nil, err
		}
	}
	maps.Copy(settings, a.given)
	has := func(property string) bool { return a.given[property] != "" }
	settings.Secure(a.tls || has("ssl.ca.location") || has("ssl.certificate.location") || has("ssl.key.location"), has("sasl.mechanism") || has("sasl.username"))
	switch password := os.Getenv("TRACEKIT_PASSWORD"); {
	case a.passwordFile != "":
		if settings["sasl.password"], err = clientconfig.ReadPassword(a.passwordFile); err != nil {
			return nil, err
		}
	case password != "" && settings["sasl.mechanism"] != "":
		settings["sasl.password"] = password
	}
	a.loaded = settings
	return settings.Clone(), nil
}
