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
		flags.Func("sasl", "log in to Kafka by `MECHANISM`: plain, scram-sha-256, scram-sha-512, oauthbearer "+
			"or aws-msk-iam", nonEmpty(&a.Mechanism))
		flags.Func("user", "the user's `NAME`; on Pulsar, token makes the password a token", nonEmpty(&a.User))
		flags.StringVar(&a.PasswordFile, "password-file", "",
			"read the password from `FILE` (default: $TRACEKIT_PASSWORD)")
		flags.Func("token-url", "get OAuth tokens for Kafka at `URL`, as the client that --user and the password name",
			nonEmpty(&a.TokenURL))
		flags.Func("token-file", "or read each token from `FILE`, which something else renews", nonEmpty(&a.TokenFile))
		flags.Func("token-scope", "ask for this `SCOPE`", nonEmpty(&a.Scope))
		flags.Func("token-ca", "trust the authority in `FILE` for --token-url", nonEmpty(&a.TokenCA))
		flags.Func("token-extensions", "send `NAME=VALUE,...` along with each token", nonEmpty(&a.TokenExtensions))
		flags.Func("client-id", "the client's `ID` on Kafka or MQTT", nonEmpty(&a.ClientID))
	}
}

// registryFlags returns the adder of the flags that get us into a schema registry.
func registryFlags(a *auth.Access) func(*pflag.FlagSet) {
	return func(flags *pflag.FlagSet) {
		flags.Func("registry-ca", "trust the authority in `FILE` for the schema registry", nonEmpty(&a.RegistryCA))
		flags.Func("registry-cert", "the `FILE` of a client certificate for it", nonEmpty(&a.RegistryCert))
		flags.Func("registry-key", "that certificate's key's `FILE`", nonEmpty(&a.RegistryKey))
		flags.Func("registry-token-file", "log in to it with the bearer token in `FILE`",
			nonEmpty(&a.RegistryTokenFile))
	}
}
