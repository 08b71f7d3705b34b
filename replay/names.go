package replay

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/tracekit/tracekit/internal/column"
	"github.com/tracekit/tracekit/schema"
)

const (
	copyMark = "~copy"
	lapMark  = "~lap"
)

// renames reports whether any of a table's ids may change.
func (j *job) renames(table schema.Table) bool {
	return j.Multiply > 1 || table == schema.Probes && (j.Laps != 1 || j.Pseudonymize)
}

// appendName appends the id that a sensor has as some clone on some lap, both from 0.
func (j *job) appendName(dst []byte, table schema.Table, id string, clone, lap int) []byte {
	start := len(dst)
	dst = append(dst, id...)
	if table != schema.Probes { // only vehicles are new on each lap
		lap = 0
	}
	// An id that holds a mark already always gets both, so that it cannot meet another's clone.
	marked := j.renames(table) && (strings.Contains(id, copyMark) || strings.Contains(id, lapMark))
	if clone > 0 || marked {
		dst = strconv.AppendInt(append(dst, copyMark...), int64(clone+1), 10)
	}
	if lap > 0 || marked {
		dst = strconv.AppendInt(append(dst, lapMark...), int64(lap+1), 10)
	}
	if table != schema.Probes || !j.Pseudonymize {
		return dst
	}
	sum := sha256.Sum256(binary.BigEndian.AppendUint64(dst, j.Seed)[start:])
	return hex.AppendEncode(dst[:start], sum[:8])
}

// rename replaces the ids of a batch in which each row stands Multiply times running.
func (j *job) rename(b *column.Batch, lap int) {
	ids := b.Column(column.Sensor)
	var text []byte
	var ends []int
	firstClone := map[int32]int32{}
	for row := 0; row < b.Len(); row += j.Multiply {
		first, named := firstClone[ids.Codes[row]]
		if !named {
			first = int32(len(ends))
			firstClone[ids.Codes[row]] = first
			for clone := range j.Multiply {
				text = j.appendName(text, schema.Table(b.Table()), ids.Text(row), clone, lap)
				ends = append(ends, len(text))
			}
		}
		for clone := range j.Multiply {
			ids.Codes[row+clone] = first + int32(clone)
		}
	}
	// One string holds all the names, which spares an allocation for each.
	all, start := string(text), 0
	ids.Words = make([]string, len(ends))
	for i, end := range ends {
		ids.Words[i], start = all[start:end], end
	}
}
