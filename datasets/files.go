package datasets

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/tracekit/tracekit/datasets/internal/metadata"
	"github.com/tracekit/tracekit/schema"
)

// PackOptions are the settings of Pack. What is left empty stays as the dataset has it.
type PackOptions struct {
	// About's DOI may be bare or a link.
	About    schema.About
	NoTruth  bool
	Scenario *Scenario
}

// File is one file of a dataset.
type File struct {
	Path string
	Data []byte
}

// Files yields the parts and any scenario, each file checked against its hash.
// The card, CITATION.cff and croissant.json follow, and last the manifest.
func (d *Dataset) Files(ctx context.Context, options PackOptions) iter.Seq2[File, error] {
	return func(yield func(File, error) bool) {
		m, err := d.packManifest(options)
		var made []File
		if err == nil {
			made, err = describingFiles(m)
		}
		if err != nil {
			yield(File{Path: manifestName}, err)
			return
		}
		var stored []schema.Part
		for _, t := range storedTables(m) {
			stored = append(stored, m.Tables[t.Table].Parts...)
		}
		if options.Scenario == nil {
			stored = append(stored, m.Scenario...)
		} else {
			made = slices.Concat(options.Scenario.Files, made)
		}
		for _, part := range stored {
			file, err := d.storedFile(ctx, part)
			if !yield(file, err) || err != nil {
				return
			}
		}
		for _, file := range made {
			if !yield(file, nil) {
				return
			}
		}
	}
}

func (d *Dataset) storedFile(ctx context.Context, part schema.Part) (File, error) {
	if err := ctx.Err(); err != nil {
		return File{Path: part.Path}, err
	}
	data, err := d.loadPart(part)
	if problem, isProblem := errors.AsType[Problem](err); isProblem && slices.Contains(d.manifest.Scenario, part) {
		return File{Path: part.Path}, fmt.Errorf(
			"%s: %s is not as it was packed (%s): undo any edit, or fetch it again", d.path, part.Path, problem.What)
	}
	if err != nil {
		return File{Path: part.Path}, fmt.Errorf("%s: %w", d.path, err)
	}
	return File{part.Path, data}, nil
}

// packManifest returns a copy of the manifest with the options in it.
func (d *Dataset) packManifest(options PackOptions) (_ *schema.Manifest, err error) {
	m := new(*d.manifest)
	m.About = schema.About{
		Title:   cmp.Or(options.About.Title, m.About.Title),
		Author:  cmp.Or(options.About.Author, m.About.Author),
		License: cmp.Or(options.About.License, m.About.License),
		DOI:     cmp.Or(options.About.DOI, m.About.DOI),
	}
	if m.About.DOI != "" {
		m.About.DOI, err = metadata.ParseDOI(m.About.DOI)
		if err != nil {
			return nil, err
		}
	}
	if options.NoTruth {
		m.TruthDigest, m.MoreTruthDigest = "", ""
		m.MoreTruth = nil
		m.Tables = maps.Clone(m.Tables)
		maps.DeleteFunc(m.Tables, func(table schema.Table, _ schema.Contents) bool { return table.IsTruth() })
	}
	if options.Scenario != nil {
		m.Scenario = options.Scenario.parts()
	}
	if err := checkScenario(m.Scenario); err != nil {
		return nil, fmt.Errorf("%s cannot be packed with its scenario: %w", d.path, err)
	}
	return m, nil
}

// EditedMetadata names those of README.md, CITATION.cff and croissant.json that differ from what the manifest gives.
// Files and Pack make all three anew, and so leave such edits out.
func (d *Dataset) EditedMetadata() (names []string) {
	made, _ := describingFiles(d.manifest) // Files reports that error.
	for _, file := range made {
		stored, err := readLimited(d.files, file.Path, maxManifestBytes)
		if err == nil && file.Path != manifestName && !bytes.Equal(stored, file.Data) {
			names = append(names, file.Path)
		}
	}
	return names
}

// describingFiles returns the files that are made from the manifest, and last that itself.
func describingFiles(m *schema.Manifest) ([]File, error) {
	manifest, err := encodeManifest(m)
	if err != nil {
		return nil, err
	}
	card, err := metadata.Card(m)
	if err != nil {
		return nil, err
	}
	citation, err := metadata.Citation(m)
	if err != nil {
		return nil, err
	}
	croissant, err := metadata.Croissant(m, manifest)
	return []File{{cardName, card}, {citationName, citation}, {croissantName, croissant}, {manifestName, manifest}}, err
}
