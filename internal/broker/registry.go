package broker

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// kinds is in the order of registration, which the help and the errors follow.
var kinds []*Kind

// Register adds a kind of broker. Call it from an init function. It panics if a scheme is taken.
func Register(kind *Kind) {
	for _, scheme := range kind.Schemes {
		if other := withScheme(scheme); other != nil {
			panic(fmt.Sprintf("both %s and %s claim the scheme %s", other.Name, kind.Name, scheme))
		}
	}
	kinds = append(kinds, kind)
}

// Kinds returns the registered kinds.
func Kinds() []*Kind { return slices.Clone(kinds) }

var schemePrefix = regexp.MustCompile(`^([a-z][a-z0-9+._-]*)://`)

// schemeOf returns an address's scheme in lower case, or "" if it has none.
func schemeOf(address string) string {
	match := schemePrefix.FindStringSubmatch(strings.ToLower(strings.TrimSpace(address)))
	if match == nil {
		return ""
	}
	return match[1]
}

func withScheme(scheme string) *Kind {
	for _, kind := range kinds {
		if slices.Contains(kind.Schemes, scheme) || scheme == "" && kind.Default {
			return kind
		}
	}
	return nil
}

// KindOf returns the kind of broker that an address names. An unknown scheme is a [UsageError].
func KindOf(address string) (*Kind, error) {
	scheme := schemeOf(address)
	if kind := withScheme(scheme); kind != nil {
		return kind, nil
	}
	// The rest of the address stays out of the message, since it may hold a password.
	return nil, Misuse(fmt.Errorf("no broker has the scheme %q: write %sHOST", scheme, AddressForms()))
}

// AddressForms lists how the kinds' addresses start, as in "Kafka's HOST:PORT[,...], mqtt:// or amqp://".
func AddressForms() string {
	var forms []string
	for _, kind := range kinds {
		if kind.Default {
			forms = append(forms, kind.Name+"'s HOST:PORT[,...]")
		} else {
			forms = append(forms, kind.Schemes[0]+"://")
		}
	}
	return alternatives(forms)
}

// Names lists the kinds, as in "Kafka, MQTT or AMQP".
func Names() string {
	var names []string
	for _, kind := range kinds {
		names = append(names, kind.Name)
	}
	return alternatives(names)
}

func alternatives(choices []string) string {
	last := len(choices) - 1
	if last < 1 {
		return strings.Join(choices, "")
	}
	return strings.Join(choices[:last], ", ") + " or " + choices[last]
}

// IsDefault reports whether some kind of broker records this setting unasked.
// A run that is repeated on another kind leaves such settings out, since that kind may refuse them.
func IsDefault(name, value string) bool {
	return slices.ContainsFunc(kinds, func(kind *Kind) bool {
		return kind.IsDefault != nil && kind.IsDefault(name, value)
	})
}
