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

// synonyms maps the other names of properties to those that we go by.
var synonyms = map[string]string{
	"metadata.broker.list":                 "bootstrap.servers",
	"request.required.acks":                "acks",
	"queue.buffering.max.ms":               "linger.ms",
	"compression.codec":                    "compression.type",
	"message.max.bytes":                    "max.request.size",
	"sasl.mechanisms":                      "sasl.mechanism",
	"schema.registry.basic.auth.user.info": "basic.auth.user.info",

	"sasl.oauthbearer.client.credentials.client.id":     "sasl.oauthbearer.client.id",
	"sasl.oauthbearer.client.credentials.client.secret": "sasl.oauthbearer.client.secret",
}

// verbatim matches the properties that only librdkafka has and that may hold a backslash.
// librdkafka knows no escapes, so Java's must not be applied to them.
var verbatim = regexp.MustCompile(
	`(?m)^[ \t]*(sasl\.(?:username|password|oauthbearer\.client\.secret)|https\.ca\.location|` +
		`(?:schema\.registry\.)?ssl\.(?:ca|certificate|key)\.location)[ \t]*=(.*)$`)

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
	p, err := parseProperties(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return p, nil
}

var (
	lineNumber = regexp.MustCompile(`Line \d+`)
	// spaceAfterBackslash is invisible, and in Java it silently breaks a JAAS line in two.
	spaceAfterBackslash = regexp.MustCompile(`(?m)( \\)[ \t]+$`)
)

func parseProperties(text string) (Properties, error) {
	p := Properties{}
	for _, match := range verbatim.FindAllStringSubmatch(text, -1) {
		p[match[1]] = strings.TrimSpace(match[2])
	}
	text = verbatim.ReplaceAllString(text, "")
	text = spaceAfterBackslash.ReplaceAllString(text, "$1")

	// Java's own files are Latin-1, and everybody else's are UTF-8.
	loader := properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}
	if !utf8.ValidString(text) {
		loader.Encoding = properties.ISO_8859_1
	}
	parsed, err := loader.LoadBytes([]byte(text + "\n"))
	if err != nil {
		// The parser's own words could quote a secret, so only its line number is passed on.
		line := strings.ToLower(lineNumber.FindString(err.Error()))
		return nil, fmt.Errorf("it is not a properties file (%s): write key=value, and double a backslash in a value",
			line)
	}
	for _, key := range parsed.Keys() {
		value, _ := parsed.Get(key)
		if usual, ok := synonyms[key]; ok {
			key = usual
		}
		p[key] = strings.TrimSpace(value)
	}
	return p, nil
}
