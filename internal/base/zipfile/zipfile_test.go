package zipfile

import (
	"strings"
	"testing"
)

func TestSniff(t *testing.T) {
	for start, want := range map[string]bool{
		"PK\x03\x04\x14": true, "PK\x05\x06": true, "PK": false, "PKW counts;;": false, "{}": false, "": false,
	} {
		if got := Sniff(strings.NewReader(start)); got != want {
			t.Errorf("%q: got %v", start, got)
		}
	}
}
