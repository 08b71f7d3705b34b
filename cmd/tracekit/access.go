package main

import (
	"github.com/spf13/pflag"

	"github.com/tracekit/tracekit/internal/broker/auth"
	"github.com/tracekit/tracekit/internal/setting"
)

// nonEmpty makes the function of a flag that takes any text but none.
func nonEmpty(target *string) func(string) error { return setting.To(target, setting.NonEmpty) }

// accessFlags returns the adder of the flags that get us into a broker.
func accessFlags(a *auth.Access) func(*pflag.FlagSet) {
	return func(flags *pflag.FlagSet) {
		flags.StringVar(&a.ConfigFile, "config", "", "read Java or librdkafka client properties from `FILE`; flags win")
		flags.BoolVar(&a.TLS, "tls", false, "connect with TLS; the other --tls flags imply it")
		flags.Func("tls-ca", "trust the authority in `FILE` (default: the system's)", nonEmpty(&a.CAFile))
		flags.Func("tls-cert", "the client certificate's `FILE`, for mutual TLS", nonEmpty(&a.CertFile))
		flags.Func("tls-key", "its key's `FILE`", nonEmpty(&a.KeyFile))
		flags.Func("sasl", "log in to Kafka by `MECHANISM`: plain, scram-sha-256 or scram-sha-512",
			nonEmpty(&a.Mechanism))
		flags.Func("user", "the user's `NAME`; on Pulsar, token makes the password a token", nonEmpty(&a.User))
		flags.StringVar(&a.PasswordFile, "password-file", "",
			"read the password from `FILE` (default: $TRACEKIT_PASSWORD)")
	}
}
