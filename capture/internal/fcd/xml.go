package fcd

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tracekit/tracekit/internal/base/textfile"
)

type xmlReader struct {
	text      *textfile.Reader
	decoder   *xml.Decoder
	converter converter
	depth     int
	rooted    bool // <fcd-export> has been read
	timestep  string
}

func newXMLReader(text *textfile.Reader) *xmlReader {
	return &xmlReader{text: text, decoder: text.XML()}
}

func (x *xmlReader) where() int {
	line, _ := x.decoder.InputPos()
	return line
}

func (x *xmlReader) next() (record, error) {
	for {
		x.text.NextItem()
		token, err := x.decoder.RawToken()
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			err = errors.New(syntax.Msg)
			if strings.Contains(syntax.Msg, "EOF") {
				err = io.ErrUnexpectedEOF
			}
		}
		if errors.Is(err, io.EOF) && x.depth > 0 {
			err = io.ErrUnexpectedEOF
		}
		if err != nil {
			return record{}, err
		}
		switch element := token.(type) {
		case xml.EndElement:
			x.depth--
		case xml.StartElement:
			r, found, err := x.start(element)
			if found || err != nil {
				return r, err
			}
		}
	}
}

func (x *xmlReader) start(element xml.StartElement) (r record, found bool, err error) {
	x.depth++
	var f fields
	switch name := element.Name.Local; {
	case !x.rooted && name != "fcd-export":
		return r, false, fmt.Errorf("it holds <%s>, %w", name, errOtherXML)
	case name == "timestep":
		x.timestep = strings.TrimSpace(textfile.Attribute(element, "time"))
	case name == "person":
		id := textfile.Attribute(element, "id")
		return record{time: x.converter.time, id: id, onFoot: true, sameTime: true}, true, nil
	case name == "vehicle":
		for _, attribute := range element.Attr {
			if field := slices.Index(fieldNames[:], attribute.Name.Local); field >= 0 {
				f[field] = strings.TrimSpace(attribute.Value)
			}
		}
	default:
		x.rooted = true
		return r, false, nil
	}
	f[fieldTime] = x.timestep
	r, err = x.converter.convert(&f, x.where())
	if err == nil && f[fieldLane] == "" && f[fieldEdge] != "" {
		err = errMesoscopic
	}
	r.onFoot = false
	return r, true, err
}
