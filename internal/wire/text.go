package wire

import (
	"encoding/binary"
	"strconv"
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

// appendFixed appends a scaled integer with all its decimals, of which messages have 2 or 6.
// Constant divisors, and one store for the decimals, make this several times faster than formatting a float.
func appendFixed(dst []byte, scaled int64, decimals int) []byte {
	n := uint64(scaled)
	if scaled < 0 {
		dst, n = append(dst, '-'), -n
	}
	var fraction uint64
	if decimals == 2 {
		dst, fraction = appendInt(dst, int64(n/100)), pair(n%100)
	} else {
		dst, n = appendInt(dst, int64(n/1e6)), n%1e6
		fraction = pair(n/1e4) | pair(n/100%100)<<16 | pair(n%100)<<32
	}
	return binary.LittleEndian.AppendUint64(dst, '.'|fraction<<8)[:len(dst)+1+decimals]
}

// stamp formats a time once for all the rows that share it.
type stamp struct {
	format func(dst []byte, millis int64) []byte
	millis int64
	text   []byte
}

func (s *stamp) append(dst []byte, millis int64) []byte {
	if s.text == nil || millis != s.millis {
		s.millis, s.text = millis, s.format(s.text[:0], millis)
	}
	return append(dst, s.text...)
}
