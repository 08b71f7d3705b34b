package setting

import (
	"errors"
	"strconv"
	"strings"

	"github.com/tracekit/tracekit/internal/base/textfile"
	"github.com/tracekit/tracekit/internal/shape"
	"github.com/tracekit/tracekit/internal/wire"
	"github.com/tracekit/tracekit/replay"
)

// Shape returns a shape's text, given its file's path or what StoredShape has made of that.
func Shape(given string) (string, error) {
	text, err := readShape(given)
	if err != nil {
		return "", err
	}
	_, err = shape.Parse(text, wire.CheckLevels)
	return text, err
}

func readShape(given string) (string, error) {
	if strings.HasPrefix(given, `"`) {
		text, err := strconv.Unquote(given)
		if err == nil {
			return text, nil
		}
	}
	if given == "" {
		return "", errors.New("it is empty: name a shape file")
	}
	data, err := textfile.Read(given, "shape file", 1<<20)
	return string(data), err
}

// StoredShape returns the shape itself, quoted on one line, so that a result can be run again without the file.
func StoredShape(given string) (string, error) {
	text, err := Shape(given)
	return strconv.Quote(text), err
}

// addHeader reads NAME=VALUE. Results store each header on a line, so none can hold a line's end.
func addHeader(o *replay.Options, text string) error {
	name, value, found := strings.Cut(text, "=")
	if !found || strings.ContainsAny(text, "\r\n") {
		return errors.New("write NAME=VALUE on one line, such as source=replay")
	}
	o.Headers = append(o.Headers, replay.Header{Key: name, Value: []byte(value)})
	return shape.CheckHeader(name)
}
