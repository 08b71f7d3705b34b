package kafka

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/broker/auth"
)

// override puts a request's address and tuning in the place of the file's properties.
func override(p auth.Properties, address string, s broker.Settings) {
	p.Override("bootstrap.servers", address)
	p.Override("compression.type", s.Compression)
	p.Override("acks", s.Acks)
	if s.Linger != nil {
		p["linger.ms"] = strconv.FormatFloat(s.Linger.Seconds()*1000, 'f', -1, 64)
	}
	if s.BatchBytes != nil {
		p["batch.size"] = strconv.Itoa(*s.BatchBytes)
	}
	if s.RequestBytes != nil {
		p["max.request.size"] = strconv.Itoa(*s.RequestBytes)
	}
}

// listenerScheme is what Kafka's own tools allow before an address.
var listenerScheme = regexp.MustCompile(`(?i)\b(SASL_SSL|SASL_PLAINTEXT|SSL|PLAINTEXT)://`)

// takeConfig takes out all the properties that make a Config, and reads the files that they name.
func takeConfig(p auth.Properties) (Config, error) {
	lingerMillis, lingerErr := takeNumber(p, "linger.ms")
	batchBytes, batchErr := takeNumber(p, "batch.size")
	requestBytes, requestErr := takeNumber(p, "max.request.size")
	if err := cmp.Or(lingerErr, batchErr, requestErr); err != nil {
		return Config{}, err
	}
	c := Config{
		Brokers:      listenerScheme.ReplaceAllString(p.Take("bootstrap.servers"), ""),
		ClientID:     p.Take("client.id"),
		Acks:         p.Take("acks"),
		Compression:  takeCompression(p),
		Linger:       time.Duration(lingerMillis * float64(time.Millisecond)),
		BatchBytes:   int(batchBytes),
		RequestBytes: int(requestBytes),
	}

	useTLS, useSASL := p.UsesTLS(), p.UsesSASL()
	protocol := p.Take("security.protocol")
	if !useTLS && !useSASL && protocol != "" && !strings.EqualFold(protocol, "PLAINTEXT") {
		return c, fmt.Errorf("security.protocol is %q: the choices are PLAINTEXT, SSL, SASL_PLAINTEXT and SASL_SSL",
			protocol)
	}
	if useSASL {
		if err := c.takeLogin(p); err != nil {
			return c, err
		}
	}
	var err error
	if useTLS {
		c.TLS, err = p.TakeTLS()
	}
	return c, err
}

func takeNumber(p auth.Properties, key string) (float64, error) {
	text := p.Take(key)
	if text == "" {
		return 0, nil
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || !(value >= 0 && value < 1e10) {
		return 0, fmt.Errorf("%s is %q: write a number, with no unit or comment after it", key, text)
	}
	return value, nil
}

// takeCompression returns CODEC or CODEC:LEVEL.
func takeCompression(p auth.Properties) string {
	codec := strings.ToLower(p.Take("compression.type"))
	if codec != "gzip" && codec != "lz4" && codec != "zstd" {
		return codec
	}
	level := p.Take("compression." + codec + ".level")
	// To librdkafka, -1 is the usual level, and 0 is either that or the fastest.
	librdkafkaLevel := p.Take("compression.level")
	if level == "" && librdkafkaLevel != "-1" && librdkafkaLevel != "0" {
		level = librdkafkaLevel
	}
	// To Java, -1 is the usual level only for gzip.
	if level == "" || level == "-1" && codec == "gzip" {
		return codec
	}
	return codec + ":" + level
}
