package auth

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/magiconair/properties"

	"github.com/tracekit/tracekit/internal/base/textfile"
)

const maxFileBytes = 1 << 20

// synonyms maps librdkafka's other names to those that we go by.
var synonyms = map[string]string{
	"metadata.broker.list":                 "bootstrap.servers",
	"request.required.acks":                "acks",
	"queue.buffering.max.ms":               "linger.ms",
	"compression.codec":                    "compression.type",
	"message.max.bytes":                    "max.request.size",
	"sasl.mechanisms":                      "sasl.mechanism",
	"schema.registry.basic.auth.user.info": "basic.auth.user.info",
}

// verbatim matches the settings that only librdkafka has and that may hold a
// backslash. It knows no escapes, so Java's must not be applied to them.
var verbatim = regexp.MustCompile(`(?m)^[ \t]*(sasl\.username|sasl\.password|ssl\.(?:ca|certificate|key)\.location)[ \t]*=(.*)$`)

// readText reads a small text file, without a byte-order mark and with plain line ends.
func readText(path, what string) (string, error) {
	data, err := textfile.Read(path, what, maxFileBytes)
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), err
}

// readProperties reads a Java or librdkafka properties file.
func readProperties(path string) (Properties, error) {
	text, err := readText(path, "properties file")
	if err != nil {
		return nil, err
	}
	settings, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return settings, nil
}

var (
	lineNumber = regexp.MustCompile(`Line \d+`)
	// spaceAfterBackslash is invisible, and in Java it silently breaks a JAAS line in two.
	spaceAfterBackslash = regexp.MustCompile(`(?m)( \\)[ \t]+$`)
)

func parse(text string) (Properties, error) {
	settings := Properties{}
	for _, match := range verbatim.FindAllStringSubmatch(text, -1) {
		settings[match[1]] = strings.TrimSpace(match[2])
	}
	loader := properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}
	if !utf8.ValidString(text) {
		loader.Encoding = properties.ISO_8859_1
	}
	parsed, err := loader.LoadBytes([]byte(spaceAfterBackslash.ReplaceAllString(verbatim.ReplaceAllString(text, ""), "$1") + "\n"))
	if err != nil {
		// The parser's own words could quote a secret.
		return nil, fmt.Errorf("it is not a properties file (%s): write key=value, and double a backslash in a value", strings.ToLower(lineNumber.FindString(err.Error())))
	}
	for _, key := range parsed.Keys() {
		value, _ := parsed.Get(key)
		if usual, ok := synonyms[key]; ok {
			key = usual
		}
		settings[key] = strings.TrimSpace(value)
	}
	return settings, nil
}
