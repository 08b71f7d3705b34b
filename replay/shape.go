package replay

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/tracekit/tracekit/internal/base/sentinel"
	"github.com/tracekit/tracekit/internal/shape"
	"github.com/tracekit/tracekit/internal/wire"
	"github.com/tracekit/tracekit/schema"
)

// parseShape sets the field shape from Shape.
func (o *Options) parseShape() (err error) {
	o.shape = nil
	if o.Shape != "" {
		o.shape, err = shape.Parse(o.Shape, wire.CheckLevels)
	}
	return err
}

func (o *Options) checkHeaders() error {
	for i, h := range o.Headers {
		if err := shape.CheckHeader(h.Key); err != nil {
			return err
		}
		if !utf8.ValidString(h.Key) || !utf8.Valid(h.Value) {
			return fmt.Errorf("the header %q is not UTF-8: write it as text, such as base64", h.Key)
		}
		if hasHeader(o.Headers[:i], h.Key) {
			return fmt.Errorf("--header gives %q twice: keep one", h.Key)
		}
	}
	return nil
}

func hasHeader(headers []Header, name string) bool {
	return slices.ContainsFunc(headers, func(h Header) bool { return h.Key == name })
}

// checkShape compares the shape with the tables as they are sent, whether or not the filters leave them.
func (j *job) checkShape() error {
	o := &j.options
	if o.shape == nil {
		return nil
	}
	var tables []*schema.Descriptor
	var problems shape.Problems
	for _, d := range j.manifest.SensorDescriptors() {
		tables = append(tables, j.asSent(newSentTable(d)))
		key := o.shape.Table(d.Name).Key
		if key.Uses(shape.Time) && o.EventTime != Original && o.hashesKeys() {
			problems.Add(key.Line, "under --event-time %s the time is known only after --partitioner %s has hashed "+
				"the key: leave it out of the key, or choose another partitioner", o.EventTime, o.Partitioner)
		}
	}
	if err := errors.Join(o.shape.Check(tables), problems.Err()); err != nil {
		return sentinel.Errorf(ErrOptions, "%w", err)
	}
	return nil
}

func (o *Options) hashesKeys() bool { return o.Partitioner == Murmur2 || o.Partitioner == CRC32 }

func (j *job) shapeOf(topic int) *shape.Table {
	return j.options.shape.Table(j.tables[topic].descriptor.Name)
}

// shapeFingerprints returns what decides the shapes of the tables that are sent, by their names.
func (j *job) shapeFingerprints() map[string]string {
	fingerprints := map[string]string{}
	for topic := range j.tables {
		t := j.shapeOf(topic)
		if fingerprint := t.Fingerprint(); fingerprint != "" {
			fingerprints[t.Name] = fingerprint
		}
	}
	return fingerprints
}

func (j *job) warnOfTimelessHeartbeats() {
	o := &j.options
	if o.Heartbeat == 0 || o.RecordTime == AtEvent {
		return
	}
	for topic := range j.tables {
		if t := j.shapeOf(topic); t.Value != nil && !t.Value.Uses(shape.Time) {
			o.Warn(fmt.Sprintf("the shape of %s has no time in its value, so its heartbeats tell none: "+
				"add $time, or give --record-time event", t.Name))
		}
	}
}
