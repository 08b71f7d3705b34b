package broker

import (
	"encoding/base64"
	"unicode/utf8"

	"github.com/tracekit/tracekit/replay"
)

// Text is for a field that a broker carries only as UTF-8. Other bytes, which a recording may hold, go in base64.
func Text(field []byte, warn func(string)) string {
	if utf8.Valid(field) {
		return string(field)
	}
	return Base64(field, warn)
}

// Base64 encodes a field that a broker cannot carry, and says so.
func Base64(field []byte, warn func(string)) string {
	warn("some keys or headers are bytes that this broker cannot carry as text, so those are sent in base64")
	return base64.StdEncoding.EncodeToString(field)
}

// HeaderMap is for a broker that has one value for each header's name.
func HeaderMap[V any](headers []replay.Header, convert func([]byte) V, warn func(string)) map[string]V {
	if len(headers) == 0 {
		return nil
	}
	values := make(map[string]V, len(headers))
	for _, h := range headers {
		values[Text([]byte(h.Key), warn)] = convert(h.Value)
	}
	if len(values) < len(headers) {
		warn("some messages repeat a header's name, which this broker cannot carry, so only the last value is sent")
	}
	return values
}
