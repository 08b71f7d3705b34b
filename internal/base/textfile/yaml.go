package textfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// escape matches every JSON escape, taking a surrogate pair as one.
var escape = regexp.MustCompile(`(?i)\\ud[89ab]..\\ud[c-f]..|\\.`)

// asYAML rewrites the two JSON escapes that the YAML parser lacks. Lines stay where they are.
func asYAML(data []byte) []byte {
	if data = bytes.TrimPrefix(data, []byte("\ufeff")); !json.Valid(data) {
		return data
	}
	return escape.ReplaceAllFunc(data, func(match []byte) []byte {
		var text string
		if len(match) == 2 && match[1] != '/' || json.Unmarshal(fmt.Appendf(nil, `"%s"`, match), &text) != nil {
			return match
		}
		return []byte(text)
	})
}

// YAML parses one document of YAML or JSON. It returns nil where there is none.
func YAML(data []byte) (*yaml.Node, error) {
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(asYAML(data))); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, fmt.Errorf("it is not valid YAML or JSON (%s): indent with spaces, quote ids that hold : or #, and save it as UTF-8",
				strings.TrimPrefix(err.Error(), "yaml: "))
		case len(document.Content) == 0 || document.Content[0].Tag == "!!null":
		case root != nil:
			return nil, fmt.Errorf("a second document starts on line %d: remove the --- there", document.Line)
		default:
			root = document.Content[0]
		}
	}
}
