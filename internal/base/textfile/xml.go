package textfile

import (
	"encoding/xml"
	"io"
	"strings"

	"golang.org/x/net/html/charset"
)

// XML returns a decoder that reads the text in the encoding that it declares.
func (r *Reader) XML() *xml.Decoder {
	decoder := xml.NewDecoder(r.Reader)
	decoder.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		// A declaration of UTF-16 could only be read because the text is decoded already.
		if r.decoded || strings.HasPrefix(strings.ToLower(label), "utf") {
			return input, nil
		}
		return charset.NewReaderLabel(label, input)
	}
	return decoder
}

// Attribute returns an attribute's value, or "".
func Attribute(element xml.StartElement, name string) string {
	for _, attribute := range element.Attr {
		if attribute.Name.Local == name {
			return attribute.Value
		}
	}
	return ""
}
