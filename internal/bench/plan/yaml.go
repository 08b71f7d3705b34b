package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// entry is a key of a mapping, with its value.
type entry struct {
	key  string
	node *yaml.Node
}

// errorAt returns an error that names a node's line.
func errorAt(n *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("line %d: %w", n.Line, fmt.Errorf(format, args...))
}

// resolved returns the node that an alias stands for, or else the node itself.
func resolved(n *yaml.Node) *yaml.Node { return cmp.Or(n.Alias, n) }

// entries returns a mapping's entries in the file's order, with merge keys applied. what names the mapping in errors.
func entries(n *yaml.Node, what string) ([]entry, error) {
	n = resolved(n)
	if n.Kind != yaml.MappingNode && n.Tag != "!!null" {
		return nil, errorAt(n, "%s takes lines of the form name: value", what)
	}
	var mapping map[string]yaml.Node
	if err := n.Decode(&mapping); err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "yaml: unmarshal errors:\n  "))
	}
	var list []entry
	for key, value := range mapping {
		list = append(list, entry{strings.TrimPrefix(key, "--"), &value})
	}
	slices.SortFunc(list, func(a, b entry) int {
		return cmp.Or(a.node.Line-b.node.Line, a.node.Column-b.node.Column, strings.Compare(a.key, b.key))
	})
	return list, nil
}

// scalar returns the text of a key's value. The keys "only" and "header" may also have a list.
func scalar(n *yaml.Node, key string) (string, error) {
	n = resolved(n)
	switch {
	case n.Tag == "!!null":
		return "", errorAt(n, "%s has no value: give it one, or leave it out", key)
	case n.Kind == yaml.SequenceNode && (key == "only" || key == "header"):
		var names []string
		for _, item := range n.Content {
			names = append(names, item.Value)
		}
		if key == "header" {
			return strings.Join(names, "\n"), nil
		}
		return strings.Join(names, ","), nil
	case n.Kind != yaml.ScalarNode:
		return "", errorAt(n, "%s takes one value; several go under matrix", key)
	}
	return n.Value, nil
}
