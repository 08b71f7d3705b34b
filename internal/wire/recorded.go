package wire

import (
	"encoding/base64"
	"fmt"
	"unicode/utf8"

	"github.com/segmentio/encoding/json"

	"github.com/tracekit/tracekit/internal/table"
)

// recordedEncoder gives a recorded message's value as it was.
type recordedEncoder struct{}

func (recordedEncoder) Append(dst []byte, rows Rows, row int, _ int64) []byte {
	return append(dst, rows.Column(table.RecordedValue).Text(row)...)
}

// header is the underlying type of replay.Header. A nil value is null.
type header = struct {
	Key   string
	Value []byte
}

// AppendHeaders appends a message's headers as the JSON array that a recording stores.
func AppendHeaders[H ~header](dst []byte, headers []H) []byte {
	dst = append(dst, '[')
	for i := range headers {
		h := header(headers[i])
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = AppendMember(append(dst, '{'), "key", append([]byte{}, h.Key...))
		dst = AppendMember(append(dst, ','), "value", h.Value)
		dst = append(dst, '}')
	}
	return append(dst, ']')
}

// AppendMember appends any bytes as a member of a JSON object. Those that are not UTF-8 go under NAME_base64.
func AppendMember(dst []byte, name string, value []byte) []byte {
	dst = append(append(dst, '"'), name...)
	switch {
	case value == nil:
		return append(dst, `":null`...)
	case utf8.Valid(value):
		return AppendString(append(dst, `":`...), value)
	}
	dst = append(dst, `_base64":"`...)
	return append(base64.StdEncoding.AppendEncode(dst, value), '"')
}

// ParseHeaders undoes AppendHeaders.
func ParseHeaders[H ~header](text string) ([]H, error) {
	if text == "[]" {
		return nil, nil
	}
	var stored []struct {
		Key         string  `json:"key"`
		Value       *string `json:"value"`
		BinaryKey   []byte  `json:"key_base64"`
		BinaryValue []byte  `json:"value_base64"`
	}
	if err := json.Unmarshal([]byte(text), &stored); err != nil {
		return nil, fmt.Errorf("%.60q is no list of headers: %w", text, err)
	}
	headers := make([]H, len(stored))
	for i, s := range stored {
		h := header{Key: s.Key + string(s.BinaryKey), Value: s.BinaryValue}
		if s.Value != nil {
			h.Value = append([]byte{}, *s.Value...)
		}
		headers[i] = H(h)
	}
	return headers, nil
}
