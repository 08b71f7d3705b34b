package record

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/dirlock"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/describe"
	"github.com/tracekit/tracekit/schema"
)

const journalSuffix = ".journal"

// output is a recording's two places on disk: its dataset, and the journal of what that does not hold yet.
type output struct {
	dir     string
	options *Options
	journal *journal
	// earlier is the dataset that this run adds to. It is nil if there is none.
	earlier *datasets.Dataset
	unlock  func()
}

func openOutput(dir string, source Source, o *Options) (*output, error) {
	resolved, err := dirlock.Resolve(dir)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(resolved), 0o777)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write to %s (%w): choose another output folder", dir, err)
	}
	out := &output{dir: dir, options: o}
	out.unlock, err = dirlock.Lock(resolved + journalSuffix)
	if errors.Is(err, dirlock.ErrHeld) {
		err = fmt.Errorf("another process is recording into %s: stop that, or choose another output folder", dir)
	}
	if err != nil {
		return nil, err
	}
	if err := out.load(resolved+journalSuffix, source); err != nil {
		out.close()
		return nil, err
	}
	return out, nil
}

// load works out what earlier runs have left, whenever they were killed.
func (out *output) load(journalDir string, source Source) (err error) {
	if err := tryWriting(out.dir); err != nil {
		return err
	}
	stored, err := datasets.Open(out.dir)
	if err != nil && !errors.Is(err, datasets.ErrNotFound) && !out.options.Force {
		return fmt.Errorf("%w: choose another output folder, or replace it with --force", err)
	}
	out.earlier = stored
	out.journal, err = openJournal(journalDir)
	if err != nil {
		return err
	}
	if left := out.journal.messages(); left > 0 && out.options.Force && !out.holdsJournal() {
		return fmt.Errorf("a run that was cut short has left %s in %s: "+
			"leave --force out to carry that on, or remove the folder to start anew",
			words.Count(left, "message"), out.journal.dir)
	}
	if out.journal.exists() && (out.holdsJournal() || out.startsAnew()) {
		err = out.journal.remove()
	}
	if err == nil && !out.journal.exists() {
		err = out.createJournal(source)
	}
	if err != nil {
		return err
	}
	return out.checkJournal(source)
}

// tryWriting fails now, and not after hours of recording, if no dataset can be written. It also puts back
// an earlier dataset, if a run was killed just as it was replacing that.
func tryWriting(dir string) error {
	now := time.Now().Truncate(time.Millisecond)
	m := schema.Manifest{Date: now, Begin: now, Sensors: schema.Sensors{PeriodMS: 1}}
	w, err := create(dir, m)
	if err == nil {
		w.Discard()
	}
	return err
}

// holdsJournal reports whether a run has written the dataset, and was killed before it could remove the journal.
func (out *output) holdsJournal() bool {
	if out.earlier == nil || digestOf(out.earlier) == out.journal.header.Stored {
		return false
	}
	p := out.earlier.Manifest().Provenance
	return p.Parent == "" && len(p.Partitions) > 0 && slices.Equal(p.Partitions, out.journal.partitions())
}

func digestOf(d *datasets.Dataset) string {
	if d == nil {
		return ""
	}
	return d.Manifest().Digest
}

// startsAnew is also true of a journal that has only a place to start from, if the options name another.
func (out *output) startsAnew() bool {
	o, j := out.options, out.journal
	isBare := j.messages() == 0 && (j.header.Stored == "" || j.header.Replaces)
	return o.Force || isBare && (o.FromStart || !o.Since.IsZero() || !j.header.Started)
}

func (out *output) createJournal(source Source) error {
	o := out.options
	h := journalHeader{Kind: source.Kind().Name, From: source.String()}
	h.Stored, h.Replaces = digestOf(out.earlier), o.Force
	if out.earlier != nil && !o.Force {
		m := out.earlier.Manifest()
		if m.Provenance.Source != sourceName || m.Provenance.Parent != "" {
			return datasets.CheckOutput(out.dir, false)
		}
		h.Kind, h.From = kindOf(m), m.Provenance.From
		h.Earlier, h.Started = m.Provenance.Partitions, true
	}
	if !h.Started && !o.FromStart && o.Since.IsZero() && o.endsBy(time.Now()) {
		return broker.Misuse(errors.New("the recording would end as it begins: add --from-start, or --since TIME"))
	}
	if err := checkSameSource(out.dir, h, source); err != nil {
		return err
	}
	return out.journal.create(h)
}

func kindOf(m *schema.Manifest) string {
	if len(m.Own) > 0 && m.Own[0].IsRecording() {
		return m.Own[0].Broker
	}
	return feedKind.Name
}

// checkSameSource leaves Kafka to tell by its topics' ids, since a cluster has many addresses.
func checkSameSource(dir string, h journalHeader, source Source) error {
	if h.Kind == source.Kind().Name && (h.From == source.String() || source.Kind().Default) {
		return nil
	}
	return fmt.Errorf("%s is a recording from %s, and only that can carry it on: "+
		"choose another output folder, or replace it with --force", dir, words.Printable(h.From))
}

func (out *output) checkJournal(source Source) error {
	h := out.journal.header
	if err := checkSameSource(out.dir, h, source); err != nil {
		return err
	}
	if digestOf(out.earlier) != h.Stored {
		return fmt.Errorf("%s belongs to another dataset than what is in %s now: "+
			"put that back, or start anew with --force", out.journal.dir, out.dir)
	}
	if h.Replaces {
		out.closeEarlier()
	}
	if h.Started {
		out.options.Note("carrying on where the recording in " + out.dir + " has stopped; --force would start anew")
	}
	return nil
}

// messages counts those of all runs.
func (out *output) messages() int64 {
	if out.earlier == nil {
		return out.journal.messages()
	}
	return out.earlier.Manifest().Messages() + out.journal.messages()
}

// giveUp ends a run that has nothing to write. One that was stopped keeps its place for the next.
func (out *output) giveUp(ctx context.Context, failure error) error {
	j := out.journal
	stopped := failure != nil || ctx.Err() != nil
	if failure == nil || errors.Is(failure, context.Canceled) {
		failure = errors.New("no message has arrived, so there is no dataset")
	}
	if stopped && j.header.Started && canResume(j.partitions()) {
		return fmt.Errorf("%w; %s has the place from which the same command carries on", failure, j.dir)
	}
	return errors.Join(failure, j.remove())
}

// finish moves the journal's messages into the dataset.
func (out *output) finish(ctx context.Context) (*datasets.Dataset, error) {
	j := out.journal
	if j.messages() == 0 && describe.Missed(out.provenance()) == describe.Missed(out.earlier.Manifest().Provenance) {
		unchanged := out.earlier
		out.earlier = nil
		return unchanged, j.remove()
	}
	// Somebody may have put a dataset there since.
	if stored, err := datasets.Open(out.dir); err == nil {
		defer stored.Close()
		if digestOf(stored) != j.header.Stored {
			return nil, fmt.Errorf("%s holds another dataset by now: move that away", out.dir)
		}
	}
	write := out.writeMessages
	if j.header.Kind == feedKind.Name {
		write = out.writeFixes
	}
	dataset, err := write(ctx)
	if err != nil {
		return nil, err
	}
	return dataset, j.remove()
}

func (out *output) provenance() schema.Provenance {
	return schema.Provenance{Source: sourceName, From: out.journal.header.From, Partitions: out.journal.partitions()}
}

func (out *output) closeEarlier() {
	if out.earlier != nil {
		_ = out.earlier.Close() // It has only been read.
		out.earlier = nil
	}
}

func (out *output) close() {
	if out.journal != nil {
		out.journal.close()
	}
	out.closeEarlier()
	out.unlock()
}
