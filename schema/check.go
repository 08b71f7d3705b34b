package schema

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/internal/table"
)

// Limits on a dataset's own tables.
const (
	maxOwnTables  = 200
	maxColumns    = 1000
	maxNameBytes  = 1000
	maxPartitions = 10_000
	maxDelayMS    = 60_000
	maxField      = 18_999 // Protobuf keeps the next thousand numbers for itself.
)

// identifier matches the names that a folder, a topic, Avro, Protobuf and SQL all take as they are.
var identifier = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]{0,127}$`)

// topicName matches the names that every broker takes.
var topicName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$`)

// recordingName matches the names of topics that every file system takes for a folder.
var recordingName = regexp.MustCompile(`^\w([\w.-]{0,126}[\w-])?$`)

const identifierRule = "start with a letter, and use up to 128 letters, digits and underscores"

// CheckOwn returns what is wrong with the descriptors in Own. Writing, opening and replaying check them too.
func (m *Manifest) CheckOwn() error {
	if len(m.Own) > maxOwnTables {
		return fmt.Errorf("there are %d tables, and the limit is %d: use several datasets", len(m.Own), maxOwnTables)
	}
	if err := m.checkSpacing(); err != nil {
		return err
	}
	taken := []string{"truth", "manifest.json", "readme.md", "citation.cff", "croissant.json"}
	for _, builtin := range builtinTables {
		if m.has(builtin) {
			taken = append(taken, builtin.String())
		}
	}
	for i := range m.Own {
		d := m.Descriptor(OwnTable(i))
		name := strings.ToLower(d.Name) // Some file systems ignore case.
		if slices.Contains(taken, name) {
			return fmt.Errorf("the name %q is taken by another table: choose another", d.Name)
		}
		taken = append(taken, name)
		if err := errors.Join(d.checkNames(), d.checkColumns(), d.checkKey(), d.checkSensors()); err != nil {
			return fmt.Errorf("table %q: %w", d.Name, err)
		}
	}
	return nil
}

func (m *Manifest) checkSpacing() error {
	simulated := func(d Descriptor) bool { return !d.Real }
	switch {
	case m.SpacingMS == 0:
		return nil
	case m.SpacingMS < 0 || m.SpacingMS > simtime.Max.Milliseconds():
		return fmt.Errorf("the spacing is %d ms", m.SpacingMS)
	case m.Sensors.PeriodMS != 1 || m.hasBuiltins() || slices.ContainsFunc(m.Own, simulated):
		return errors.New("SpacingMS is for real data, which has a period of 1 ms and only Real tables")
	}
	return nil
}

func (d *Descriptor) checkNames() error {
	if d.IsRecording() && recordingName.MatchString(d.Name) && isColumnName(d.Topic) {
		return nil // Its topic is named as its broker allows.
	}
	if d.Topic != d.Name && !topicName.MatchString(d.Topic) {
		return fmt.Errorf("%q cannot name a topic: use up to 128 letters, digits, dots, hyphens and underscores",
			d.Topic)
	}
	for _, name := range []string{d.Name, d.Record} {
		if !identifier.MatchString(name) {
			return fmt.Errorf("%q cannot name a table or its record: %s", name, identifierRule)
		}
	}
	return nil
}

func (d *Descriptor) checkColumns() error {
	if len(d.Columns) > maxColumns {
		return fmt.Errorf("it has %d columns, and the limit is %d", len(d.Columns), maxColumns)
	}
	names := map[string]bool{"time": true}
	fields := map[int]bool{table.TimeField: true, table.PadField: true}
	for _, c := range d.Columns {
		name := strings.ToLower(c.Name) // SQL ignores the case of names.
		_, known := kinds[c.Kind]
		switch {
		case !isColumnName(c.Name):
			return fmt.Errorf("%.60q cannot name a column: use 1 to %d bytes of UTF-8, with no control characters",
				c.Name, maxNameBytes)
		case names[name]:
			return fmt.Errorf("the name %s is too close to time or another column's: choose another", c.Name)
		case !known:
			return fmt.Errorf("column %s has the kind %q: use one of %s",
				c.Name, c.Kind, slices.Sorted(maps.Keys(kinds)))
		case c.Decimals < 0 || c.Decimals > table.MaxDecimals || c.Decimals > 0 && c.Kind != Decimal:
			return fmt.Errorf("column %s has %d decimals: only a decimal has any, and at most %d",
				c.Name, c.Decimals, table.MaxDecimals)
		case c.NullItems && (!c.List || c.Kind != Decimal):
			return fmt.Errorf("column %s has null items: only a list of decimals can", c.Name)
		case c.Field < 1 || c.Field > maxField || fields[c.Field]:
			return fmt.Errorf("column %s has the field number %d: choose one of its own from 2 to %d, other than %d",
				c.Name, c.Field, maxField, table.PadField)
		}
		names[name] = true
		fields[c.Field] = true
	}
	return nil
}

func isColumnName(name string) bool {
	fits := name != "" && len(name) <= maxNameBytes
	return fits && utf8.ValidString(name) && !strings.ContainsFunc(name, unicode.IsControl)
}

func (d *Descriptor) checkKey() error {
	switch {
	case d.IsRecording():
		return d.checkRecording()
	case d.Real && (len(d.Key) > 1 || len(d.Order) > 0):
		return errors.New("real data has no order, and one key column at most")
	case d.Real && len(d.Key) == 0:
		return nil
	case len(d.Key) == 0:
		return errors.New("it has no key: name the text column that holds the sensor's id")
	case !d.Real && d.Order[0] != d.Key[0]:
		return fmt.Errorf("its order must start with %s, as its key does", d.Key[0])
	}
	for _, i := range d.Indexes(d.Key) {
		if i >= 0 && d.Columns[i].Private {
			return fmt.Errorf("the key would send the private column %s: leave it out", d.Columns[i].Name)
		}
	}
	if d.Real && d.requireColumns("key", Long, d.Key...) == nil {
		return nil
	}
	return errors.Join(d.requireColumns("key", Text, d.Key...), d.requireColumns("order", Text, d.Order...))
}

// requireColumns fails unless the columns that some part of the descriptor names exist and have some kind.
func (d *Descriptor) requireColumns(part string, kind Kind, names ...string) error {
	for _, name := range names {
		i := d.Index(name)
		switch {
		case i < 0 || d.Columns[i].Kind != kind || d.Columns[i].List:
			return fmt.Errorf("its %s names %q: name a column of the kind %s", part, name, kind)
		case d.Columns[i].Nullable && !d.Real:
			return fmt.Errorf("its %s names %q, which is nullable: only real data may lack such values", part, name)
		}
	}
	return nil
}

func (d *Descriptor) checkSensors() error {
	if d.Delay.MinMS < 0 || d.Delay.MaxMS < d.Delay.MinMS || d.Delay.MaxMS > maxDelayMS {
		return fmt.Errorf("its delay must be a range within 0 to %d ms", maxDelayMS)
	}
	if d.PeriodMS < 0 || d.PeriodMS > simtime.Max.Milliseconds() {
		return fmt.Errorf("its period is %d ms", d.PeriodMS)
	}
	if !d.ListsSensors() {
		return d.checkUnlisted()
	}
	listed := map[string]bool{}
	for _, sensor := range d.Sensors {
		switch {
		case listed[sensor.ID] || !utf8.ValidString(sensor.ID):
			return fmt.Errorf("the sensor %q is listed twice, or its id is not UTF-8", sensor.ID)
		case !geo.Point(sensor.At).Valid():
			return fmt.Errorf("the sensor %q is at no place on Earth: give degrees", sensor.ID)
		}
		listed[sensor.ID] = true
	}
	rule := d.Partition
	switch {
	case rule.Count != 0 || len(rule.Groups) > maxPartitions || (rule.Column == "") != (len(rule.Groups) == 0):
		return errors.New("listed sensors are partitioned by a column and its groups, or by neither")
	case rule.Column != "":
		return d.requireColumns("partition rule", Text, rule.Column)
	}
	return nil
}

func (d *Descriptor) checkUnlisted() error {
	rule := d.Partition
	switch {
	case len(d.Sensors) > 0 || len(rule.Groups) > 0:
		return errors.New("moving and real sensors are neither listed nor grouped: leave those out")
	case d.Real && rule.Column != "":
		return errors.New("real data is partitioned by its key: leave the partition's column out")
	case rule.Count < 1 || rule.Count > maxPartitions:
		return fmt.Errorf("its count of partitions must be from 1 to %d", maxPartitions)
	}
	err := d.checkPosition()
	if rule.Column != "" {
		err = errors.Join(err, d.requireColumns("partition rule", Int, rule.Column))
	}
	return err
}

func (d *Descriptor) checkPosition() error {
	if d.Moving == nil {
		return nil
	}
	if d.Real {
		return d.requireColumns("position", Double, d.Moving.Lat, d.Moving.Lon)
	}
	return d.requireColumns("position", Decimal, d.Moving.Lat, d.Moving.Lon)
}
