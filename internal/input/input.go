// Package input opens and checks the dataset that a user names, which may be a folder, a pack or a URL.
package input

import (
	"cmp"
	"context"
	"errors"
	"regexp"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/remote"
)

// Options are the settings of Open.
type Options struct {
	// Digest, if set, is the digest that the rows must have.
	Digest string
	// CheckRows makes sure that the rows have the manifest's digest. It is for callers that pass that digest on.
	CheckRows bool
	// Remote applies where the name is a URL.
	Remote remote.Options
}

var digestForm = regexp.MustCompile(`^(?i)\s*(tk[12]:)?[0-9a-f]{64}\s*$`)

// CheckDigest returns an error unless a text has the form of a digest.
func CheckDigest(text string) error {
	if !digestForm.MatchString(text) {
		return errors.New("a digest is tk1: or tk2: and 64 hex digits, as tracekit info prints it")
	}
	return nil
}

// Open opens the dataset at a path or URL.
func Open(ctx context.Context, name string, o Options) (*datasets.Dataset, error) {
	dataset, err := open(ctx, name, o)
	if err != nil || o.Digest == "" && !o.CheckRows {
		return dataset, err
	}
	if err := dataset.Require(ctx, cmp.Or(o.Digest, dataset.Manifest().Digest)); err != nil {
		return nil, errors.Join(err, dataset.Close())
	}
	return dataset, nil
}

func open(ctx context.Context, name string, o Options) (*datasets.Dataset, error) {
	if !remote.IsURL(name) {
		return datasets.Open(name)
	}
	if o.Digest != "" { // Checking a digest takes the rows.
		o.Remote.ManifestOnly = false
	}
	return remote.Open(ctx, name, o.Remote)
}
