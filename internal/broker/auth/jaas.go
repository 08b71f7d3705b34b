package auth

import "regexp"

var (
	// jaasOption matches NAME=VALUE, with the value in double quotes, single quotes or none.
	jaasOption = regexp.MustCompile(`([\w.]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([^\s;"']+))`)
	jaasEscape = regexp.MustCompile(`\\(.)`)
)

// TakeJAAS takes out sasl.jaas.config, and returns its options.
func (p Properties) TakeJAAS() Properties {
	options := Properties{}
	for _, match := range jaasOption.FindAllStringSubmatch(p.Take("sasl.jaas.config"), -1) {
		quoted, bare := match[2]+match[3], match[4]
		options[match[1]] = jaasEscape.ReplaceAllString(quoted, "$1") + bare
	}
	return options
}
