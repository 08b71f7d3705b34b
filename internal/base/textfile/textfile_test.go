package textfile

import (
	"encoding/json"
	"encoding/xml"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestXMLInItsDeclaredEncoding(t *testing.T) {
	document := func(encoding, id string) string {
		return `<?xml version="1.0" encoding="` + encoding + `"?><loop id="` + id + `"/>`
	}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(document("UTF-16", "é"))
	if err != nil {
		t.Fatal(err)
	}
	for name, file := range map[string]string{
		"UTF-8":                  document("UTF-8", "é"),
		"Latin-1":                document("ISO-8859-1", "\xe9"),
		"UTF-16":                 utf16,
		"UTF-8 that says UTF-16": document("utf-16", "é"),
	} {
		text, err := New(strings.NewReader(file))
		if err != nil {
			t.Fatal(err)
		}
		var loop struct {
			XMLName xml.Name
			ID      string `xml:"id,attr"`
		}
		if err := text.XML().Decode(&loop); err != nil || loop.ID != "é" {
			t.Errorf("%s: got %q, %v", name, loop.ID, err)
		}
	}
}

func FuzzJSONStringsKeepTheirValueAndLine(f *testing.F) {
	for _, seed := range []string{`a\/b \\/`, `\ud83d\ude97 \u00e9`, `\"\b\f\n\r\t\u0000\u0085\u2028`, "# é: 🚗"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, escaped string) {
		quoted := `"` + strings.ToValidUTF8(escaped, "") + `"`
		var want string
		if json.Unmarshal([]byte(quoted), &want) != nil {
			return
		}
		root, err := YAML([]byte("[1.10,\n" + quoted + ",\n{\"k\": null}]\n"))
		if err != nil {
			t.Fatal(err)
		}
		if items := root.Content; items[0].Value != "1.10" || items[1].Value != want || items[2].Line != 3 {
			t.Errorf("got %q and %q, and then line %d", items[0].Value, items[1].Value, items[2].Line)
		}
	})
}
