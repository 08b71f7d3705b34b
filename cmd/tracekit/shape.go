package main

import (
	"errors"

	"github.com/tracekit/tracekit/internal/shape"
	"github.com/tracekit/tracekit/internal/wire"
	"github.com/tracekit/tracekit/schema"
)

// printShapedSchemas prints the schemas of a dataset's messages under a shape, whose text may be empty.
func printShapedSchemas(out *console, format, text string, m *schema.Manifest) error {
	var file *shape.File
	var err error
	if text != "" {
		file, err = shape.Parse(text, wire.CheckLevels)
	}
	tables := m.SensorDescriptors()
	if err := errors.Join(err, file.Check(tables)); err != nil {
		return usage(err)
	}
	var all []wire.Settings
	for _, d := range tables {
		settings := wire.Settings{Format: format, Table: d, Shape: file.Table(d.Name).Value}
		if err := wire.Check(settings); err != nil {
			return usage(err)
		}
		all = append(all, settings)
	}
	out.print("%s", wire.SchemaOf(all...))
	return nil
}
