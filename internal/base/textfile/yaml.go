package textfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// YAML parses one document of YAML or JSON. It returns nil where there is none.
func YAML(data []byte) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(requoteJSON(data)))
	var root *yaml.Node
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, fmt.Errorf("it is not valid YAML or JSON (%s): "+
				"indent with spaces, quote ids that hold : or #, and save it as UTF-8",
				strings.TrimPrefix(err.Error(), "yaml: "))
		case len(document.Content) == 0 || document.Content[0].Tag == "!!null":
			continue
		case root != nil:
			return nil, fmt.Errorf("a second document starts on line %d: remove the --- there", document.Line)
		}
		root = document.Content[0]
	}
}

// requoteJSON has encoding/json decode the strings of a JSON text, and quotes them again. The YAML parser
// refuses two of JSON's escapes: \/, which PHP writes, and surrogate pairs, which Python writes.
// Every value stays on its line, and any other text is returned as it is.
func requoteJSON(data []byte) []byte {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if !json.Valid(data) || !utf8.Valid(data) {
		return data
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var requoted []byte
	for {
		start := decoder.InputOffset()
		token, err := decoder.Token()
		if err != nil { // The text is valid, so this is its end.
			return requoted
		}
		unquoted, _, _ := bytes.Cut(data[start:decoder.InputOffset()], []byte(`"`))
		requoted = append(requoted, unquoted...)
		if text, ok := token.(string); ok {
			requoted = strconv.AppendQuote(requoted, text)
		}
	}
}
