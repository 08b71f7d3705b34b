package sumo

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"

	"github.com/tracekit/tracekit/internal/base/textfile"
)

// eachElement visits the elements of an XML file, which may be gzipped. Errors call it path.
func eachElement(path string, file io.Reader, visit func(xml.StartElement) error) error {
	text, err := textfile.New(file)
	if err != nil {
		return fmt.Errorf("cannot read %s (%w): correct the scenario", path, err)
	}
	decoder := text.XML()
	for {
		text.NextItem()
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("cannot read %s (%w): correct the scenario", path, err)
		}
		if element, ok := token.(xml.StartElement); ok {
			if err := visit(element); err != nil {
				return err
			}
		}
	}
}
