package wire

import (
	"encoding/binary"
	"strconv"

	"github.com/tracekit/tracekit/internal/table"
)

func needsEscape(s string) bool {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c == '"' || c == '\\' {
			return true
		}
	}
	return false
}

// AppendString appends valid UTF-8 as a JSON string.
func AppendString[S string | []byte](dst []byte, s S) []byte {
	return append(appendEscaped(append(dst, '"'), s), '"')
}

// appendEscaped escapes only what JSON demands.
func appendEscaped[S string | []byte](dst []byte, s S) []byte {
	const hex = "0123456789abcdef"
	for i := range len(s) {
		switch c := s[i]; {
		case c == '"' || c == '\\':
			dst = append(dst, '\\', c)
		case c < ' ':
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		default:
			dst = append(dst, c)
		}
	}
	return dst
}

// appendWord appends a row's text for use between JSON quotes.
func (r Rows) appendWord(dst []byte, col, row int) []byte {
	if r.plain {
		return append(dst, r.Column(col).Text(row)...)
	}
	return appendEscaped(dst, r.Column(col).Text(row))
}

const digitPairs = "00010203040506070809101112131415161718192021222324252627282930313233343536373839" +
	"40414243444546474849505152535455565758596061626364656667686970717273747576777879" +
	"8081828384858687888990919293949596979899"

func appendPair(dst []byte, n uint64) []byte { return append(dst, digitPairs[2*n], digitPairs[2*n+1]) }

func appendInt(dst []byte, n int64) []byte {
	switch {
	case n < 0 || n >= 1000:
		return strconv.AppendInt(dst, n, 10)
	case n < 10:
		return append(dst, '0'+byte(n))
	case n < 100:
		return appendPair(dst, uint64(n))
	}
	return appendPair(append(dst, '0'+byte(n/100)), uint64(n%100))
}

// pair returns two digits as they lie in memory.
func pair(n uint64) uint64 { return uint64(digitPairs[2*n]) | uint64(digitPairs[2*n+1])<<8 }

// appendDecimal appends a scaled integer with all its decimals.
func appendDecimal(dst []byte, scaled int64, decimals int) []byte {
	n := uint64(scaled)
	if scaled < 0 {
		dst = append(dst, '-')
		n = -n
	}
	// The built-in tables send 2 and 6 decimals. Constant divisors, and one store
	// for the point and the digits, make these several times faster than a float.
	var digits uint64
	switch decimals {
	case 2:
		dst = appendInt(dst, int64(n/100))
		digits = pair(n % 100)
	case 6:
		dst = appendInt(dst, int64(n/1e6))
		n %= 1e6
		digits = pair(n/1e4) | pair(n/100%100)<<16 | pair(n%100)<<32
	default:
		return strconv.AppendFloat(dst, table.Unscale(int64(n), decimals), 'f', decimals, 64)
	}
	end := len(dst) + len(".") + decimals
	return binary.LittleEndian.AppendUint64(dst, '.'|digits<<8)[:end]
}

// timeCache formats a time once for all the rows that share it.
type timeCache struct {
	format func(dst []byte, millis int64) []byte
	millis int64
	text   []byte
}

func (c *timeCache) append(dst []byte, millis int64) []byte {
	if c.text == nil || millis != c.millis {
		c.millis = millis
		c.text = c.format(c.text[:0], millis)
	}
	return append(dst, c.text...)
}
