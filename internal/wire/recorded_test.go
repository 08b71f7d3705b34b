package wire

import (
	"encoding/json"
	"reflect"
	"testing"
)

func FuzzHeadersKeepTheirBytes(f *testing.F) {
	f.Add("name", []byte("a \"b\"\n\u2028é"), false)
	f.Add("\xff", []byte{0xed, 0xa0, 0x80}, false)
	f.Add("", []byte{}, true)
	f.Fuzz(func(t *testing.T, name string, value []byte, null bool) {
		want := []header{{name, append([]byte{}, value...)}, {name, []byte{}}}
		if null {
			want[1].Value = nil
		}
		text := AppendHeaders(nil, want)
		got, err := ParseHeaders[header](string(text))
		if err != nil || !json.Valid(text) || !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives %#v and %v, want %#v", text, got, err, want)
		}
	})
}
