// Package clientconfig turns Kafka client properties into a sink's settings.
// Flags are put into the same properties, so the two cannot differ in meaning.
package clientconfig

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tracekit/tracekit/internal/wire"
	"github.com/tracekit/tracekit/replay/kafka"
)

// Settings are client properties. Each one that is used is taken out, so that the rest can be named.
type Settings map[string]string

func (s Settings) take(key string) string {
	value := s[key]
	delete(s, key)
	return value
}

// Secure turns TLS or SASL on, and leaves the other as it is.
func (s Settings) Secure(tls, sasl bool) {
	hasTLS, hasSASL := s.security()
	switch tls, sasl = tls || hasTLS, sasl || hasSASL; {
	case tls && sasl:
		s["security.protocol"] = "SASL_SSL"
	case tls:
		s["security.protocol"] = "SSL"
	case sasl:
		s["security.protocol"] = "SASL_PLAINTEXT"
	}
}

func (s Settings) security() (tls, sasl bool) {
	protocol := strings.ToUpper(s["security.protocol"])
	return protocol == "SSL" || protocol == "SASL_SSL", protocol == "SASL_SSL" || protocol == "SASL_PLAINTEXT"
}

// listenerScheme is what Kafka's tools allow before an address.
var listenerScheme = regexp.MustCompile(`(?i)\b(SASL_SSL|SASL_PLAINTEXT|SSL|PLAINTEXT)://`)

// Kafka takes out all that makes a sink's settings, and reads the files that they name.
func (s Settings) Kafka() (config kafka.Config, err error) {
	config = kafka.Config{
		Brokers: listenerScheme.ReplaceAllString(s.take("bootstrap.servers"), ""), ClientID: s.take("client.id"),
		Acks: s.take("acks"), Compression: s.compression(),
	}
	linger, lingerErr := s.number("linger.ms")
	batch, batchErr := s.number("batch.size")
	config.Linger, config.BatchBytes = time.Duration(linger*float64(time.Millisecond)), int(batch)
	request, requestErr := s.number("max.request.size")
	config.RequestBytes = int(request)
	if err := cmp.Or(lingerErr, batchErr, requestErr); err != nil {
		return config, err
	}

	tls, sasl := s.security()
	if protocol := s.take("security.protocol"); !tls && !sasl && protocol != "" && !strings.EqualFold(protocol, "PLAINTEXT") {
		return config, fmt.Errorf("security.protocol is %q: the choices are PLAINTEXT, SSL, SASL_PLAINTEXT and SASL_SSL", protocol)
	}
	if sasl {
		if err := s.login(&config); err != nil {
			return config, err
		}
	}
	if tls {
		config.TLS, err = s.tls()
	}
	return config, err
}

// Login takes out what brokers other than Kafka can use: a user, a password and TLS.
func (s Settings) Login() (user, password string, secure *tls.Config, err error) {
	if hasTLS, _ := s.security(); hasTLS {
		secure, err = s.tls()
	}
	return s.take("sasl.username"), s.take("sasl.password"), secure, err
}

// Clone returns a copy to take from.
func (s Settings) Clone() Settings { return maps.Clone(s) }

func (s Settings) number(key string) (float64, error) {
	text := cmp.Or(s.take(key), "0")
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || !(value >= 0 && value < 1e10) {
		return 0, fmt.Errorf("%s is %q: write a number, with no unit or comment after it", key, text)
	}
	return value, nil
}

func (s Settings) compression() string {
	codec := strings.ToLower(s.take("compression.type"))
	if codec != "gzip" && codec != "lz4" && codec != "zstd" {
		return codec
	}
	// -1 is librdkafka's, and for gzip Java's, "the usual level". librdkafka's 0 is the same or the fastest.
	level := s.take("compression." + codec + ".level")
	if theirs := s.take("compression.level"); level == "" && theirs != "-1" && theirs != "0" {
		level = theirs
	}
	if level == "" || level == "-1" && codec == "gzip" {
		return codec
	}
	return codec + ":" + level
}

func (s Settings) login(config *kafka.Config) error {
	config.Mechanism, config.User, config.Password = s.take("sasl.mechanism"), s.take("sasl.username"), s.take("sasl.password")
	if config.Mechanism == "" {
		return errors.New("SASL is on, but no mechanism is named, and Kafka's default of GSSAPI is not supported: give --sasl or sasl.mechanism")
	}
	jaas := s.take("sasl.jaas.config")
	if jaas == "" || config.User != "" && config.Password != "" {
		return nil
	}
	user, password, err := parseJAAS(jaas)
	config.User, config.Password = cmp.Or(config.User, user), cmp.Or(config.Password, password)
	return err
}

// Registry takes out the schema registry's URL, and puts its user and password into it.
func (s Settings) Registry() string {
	first, _, _ := strings.Cut(s.take("schema.registry.url"), ",")
	address, err := wire.ParseRegistry(first)
	if err != nil || address.User != nil || s["basic.auth.user.info"] == "" {
		return first
	}
	s.take("basic.auth.credentials.source")
	user, password, _ := strings.Cut(s.take("basic.auth.user.info"), ":")
	address.User = url.UserPassword(user, password)
	return address.String()
}

var settingName = regexp.MustCompile(`^[a-z][a-z0-9_]*(\.[\w-]+)+$|^(retries|debug|partitioner)$`)

// Ignored names what has not been taken out. A line that is no setting may be a stray secret, and is only counted.
func (s Settings) Ignored() []string {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(s)), func(key string) bool { return !settingName.MatchString(key) })
	if stray := len(s) - len(names); stray > 0 {
		names = append(names, fmt.Sprintf("%d more that look like no Kafka setting", stray))
	}
	return names
}
