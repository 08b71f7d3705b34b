package replay

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"github.com/tracekit/tracekit/internal/table"
)

const (
	copyMark = "~copy"
	lapMark  = "~lap"
)

// namer gives one table's sensors the ids that they have as clones, on later laps, and under Pseudonymize.
type namer struct {
	options *Options
	// Simulated vehicles are new on each lap. They have pseudonyms, as do the ids in real data.
	newEachLap, pseudonyms bool
	// renames is false where no id changes.
	renames bool
}

func newNamer(o *Options, t *sentTable) namer {
	n := namer{options: o, newEachLap: t.unlisted && !t.descriptor.Real, pseudonyms: t.unlisted && o.Pseudonymize}
	n.renames = t.id >= 0 && (o.Multiply > 1 || n.pseudonyms || n.newEachLap && o.Laps != 1)
	return n
}

// append appends the id that a sensor has as some clone on some lap, both counted from 0.
func (n namer) append(dst []byte, id string, clone, lap int) []byte {
	start := len(dst)
	dst = append(dst, id...)
	if !n.newEachLap {
		lap = 0
	}
	// An id that holds a mark already always gets both, so that it cannot equal the id of another's clone.
	marked := n.renames && (strings.Contains(id, copyMark) || strings.Contains(id, lapMark))
	if clone > 0 || marked {
		dst = strconv.AppendInt(append(dst, copyMark...), int64(clone+1), 10)
	}
	if lap > 0 || marked {
		dst = strconv.AppendInt(append(dst, lapMark...), int64(lap+1), 10)
	}
	if !n.pseudonyms {
		return dst
	}
	sum := sha256.Sum256(binary.BigEndian.AppendUint64(dst, n.options.Seed)[start:])
	return hex.AppendEncode(dst[:start], sum[:8])
}

// rename returns a column of ids as they are on some lap. clones has each row's, or is nil if there are none.
func (n namer) rename(ids table.Column, clones []int32, lap int) table.Column {
	var text []byte
	var ends []int
	// An old code that has been met has a stretch of newCodes, with an item for each clone. -1 stands for none yet.
	stretches := slices.Repeat([]int32{-1}, len(ids.Words))
	unnamed := slices.Repeat([]int32{-1}, n.options.Multiply)
	var newCodes []int32
	codes := make([]int32, len(ids.Codes))
	for row, old := range ids.Codes {
		if stretches[old] < 0 {
			stretches[old] = int32(len(newCodes))
			newCodes = append(newCodes, unnamed...)
		}
		var clone int32
		if clones != nil {
			clone = clones[row]
		}
		code := &newCodes[stretches[old]+clone]
		if *code < 0 {
			*code = int32(len(ends))
			text = n.append(text, ids.Words[old], int(clone), lap)
			ends = append(ends, len(text))
		}
		codes[row] = *code
	}
	ids.Codes = codes
	// One string holds all the names, which spares an allocation for each.
	all := string(text)
	ids.Words = make([]string, len(ends))
	start := 0
	for i, end := range ends {
		ids.Words[i] = all[start:end]
		start = end
	}
	return ids
}
