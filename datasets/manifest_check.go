package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/schema"
)

// Limits on what Open takes, all far above what a capture writes.
const (
	maxManifestBytes = 256 << 20
	maxPartBytes     = 1 << 30
	maxPartRows      = 1 << 23
	maxFrames        = 50_000_000
	maxSources       = 1 << 20
)

// checkNewManifest checks what a Writer must know before its first row.
func checkNewManifest(m *schema.Manifest) error {
	if err := checkPeriod(m); err != nil {
		return fmt.Errorf("%w: set Sensors.PeriodMS to the spacing of the rows", err)
	}
	switch {
	case m.Date.Before(earliestDate(m)):
		return errors.New("its Date is not set, or is before 1970")
	case m.Begin.Before(m.Date.Add(-m.Period())) || m.Begin.Sub(m.Date)%m.Period() != 0:
		return errors.New("its Begin must be its Date, or a whole number of periods later")
	}
	if err := m.CheckOwn(); err != nil {
		return err
	}
	return checkSensors(m)
}

// latestEnd returns how far a dataset may reach. The limit on frames bounds the work of
// sensing the truth again, so it does not apply where there are no built-in tables.
func latestEnd(m *schema.Manifest) time.Time {
	if m.Descriptor(schema.Vehicles) == nil || m.Period() > simtime.Max/maxFrames {
		return m.Date.Add(simtime.Max)
	}
	return m.Begin.Add(maxFrames * m.Period())
}

func checkPeriod(m *schema.Manifest) error {
	if period := m.Sensors.PeriodMS; period < 1 || period > simtime.Max.Milliseconds() {
		return fmt.Errorf("the period is %d ms", period)
	}
	return nil
}

// earliestDate leaves room for real data whose first row is at the very start of 1970.
func earliestDate(m *schema.Manifest) time.Time {
	if m.IsReal() {
		return utc(-1)
	}
	return utc(0)
}

// checkManifest establishes all that readers rely on, given that the descriptors are sound.
func checkManifest(m *schema.Manifest) error {
	if err := checkPeriod(m); err != nil {
		return err
	}
	beginsInTime := !m.Date.Before(earliestDate(m)) && !m.Begin.Before(m.Date.Add(-m.Period()))
	endsInTime := m.End.After(m.Begin) && m.End.Sub(m.Date) <= simtime.Max
	sources := m.Sensors.Probes.Sources
	switch {
	case m.FormatVersion != formatVersion(m):
		return fmt.Errorf("it has format version %d, and its contents are of version %d",
			m.FormatVersion, formatVersion(m))
	case !beginsInTime || !endsInTime:
		return errors.New("its date, begin and end are out of order")
	case m.End.After(latestEnd(m)):
		return fmt.Errorf("it has more frames than the limit of %d", maxFrames)
	case m.Descriptor(schema.Probes) != nil && (sources < 1 || sources > maxSources):
		return fmt.Errorf("it has %d probe sources", sources)
	}
	if err := cmp.Or(checkSensors(m), checkScenario(m.Scenario)); err != nil {
		return err
	}
	for _, d := range m.Descriptors() {
		contents, listed := m.Tables[d.Table]
		if listed != (!d.Table.IsTruth() || m.TruthDigest != "") {
			return fmt.Errorf("its tables and digests disagree about %s", d.Name)
		}
		if err := checkContents(m, d, contents); err != nil {
			return err
		}
	}
	if m.Digest != sensorDigest(m) || m.TruthDigest != truthDigest(m) || m.MoreTruthDigest != moreTruthDigest(m) {
		return errors.New("its digest does not match its contents")
	}
	return nil
}

func checkContents(m *schema.Manifest, d *schema.Descriptor, contents schema.Contents) error {
	table := d.Name
	var partRows, windowRows int64
	listed := map[string]bool{}
	reached := m.Begin.Add(time.Millisecond)
	if d.Table.IsMoreTruth() {
		reached = m.Begin
	}
	for _, part := range contents.Parts {
		name, inTable := strings.CutPrefix(part.Path, table+"/")
		twice := listed[name]
		listed[name] = true
		switch {
		case !inTable || !partName.MatchString(name) || twice:
			return fmt.Errorf("the path %q is not that of a part of %s", part.Path, table)
		case part.Bytes < 0 || part.Bytes > maxPartBytes || part.Rows < 0 || part.Rows > maxPartRows:
			return fmt.Errorf("%s is past the limit of %d rows and %d bytes a part",
				part.Path, maxPartRows, maxPartBytes)
		case part.Rows == 0:
			continue
		case part.First.Before(reached) || part.Last.Before(part.First) || part.Last.After(m.End):
			return fmt.Errorf("the times of %s are out of order", part.Path)
		}
		reached = part.Last
		partRows += part.Rows
	}
	for _, window := range contents.Windows {
		windowRows += window.Rows
	}
	if partRows != contents.Rows || hasWindows(m, d.Table) && windowRows != contents.Rows {
		return fmt.Errorf("the row counts of %s do not add up", table)
	}
	return nil
}
