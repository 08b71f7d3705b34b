package twin

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/tracekit/tracekit/internal/base/atomicfile"
	"github.com/tracekit/tracekit/internal/twin/geofence"
)

const snapshotsPerFile = 360

type snapshotRow struct {
	Time      int64  `parquet:"time,timestamp(millisecond)"`
	Partition int32  `parquet:"partition"`
	Area      string `parquet:"area,dict"`
	Count     int32  `parquet:"count"`
}

// snapshots writes a file for each partition and stretch of event time. Two instances therefore
// never share a file, and an instance that reads a partition again writes the same files again.
type snapshots struct {
	dir   string
	areas []geofence.Area
	every time.Duration

	mu   sync.Mutex
	open map[int32]*snapshotFile
	err  error
}

type snapshotFile struct {
	start, last int64
	rows        []snapshotRow
	written     int
}

func newSnapshots(dir string, areas []geofence.Area, every time.Duration) (*snapshots, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fmt.Errorf("cannot keep snapshots in %s (%w): choose a folder that you may write to", dir, err)
	}
	return &snapshots{dir: dir, areas: areas, every: every, open: map[int32]*snapshotFile{}}, nil
}

func (s *snapshots) add(partition int32, millis int64, counts map[int32]int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	start := millis - millis%(snapshotsPerFile*s.every.Milliseconds())
	if f := s.open[partition]; f == nil || f.start != start {
		s.write(partition, f)
		s.open[partition] = &snapshotFile{start: start}
	}
	f := s.open[partition]
	if millis <= f.last { // The partition is being read again.
		f.rows = slices.DeleteFunc(f.rows, func(row snapshotRow) bool { return row.Time >= millis })
		f.written = 0
	}
	f.last = millis
	for _, area := range slices.Sorted(maps.Keys(counts)) {
		f.rows = append(f.rows, snapshotRow{millis, partition, s.areas[area].ID, int32(counts[area])})
	}
}

func (s *snapshots) write(partition int32, f *snapshotFile) {
	if f == nil || f.written == len(f.rows) {
		return
	}
	var data bytes.Buffer
	name := fmt.Sprintf("counts-%s-p%d.parquet", time.UnixMilli(f.start).UTC().Format("20060102T150405"), partition)
	err := parquet.Write(&data, f.rows, parquet.Compression(&parquet.Zstd), parquet.DataPageVersion(1))
	if err == nil {
		err = atomicfile.Write(filepath.Join(s.dir, name), data.Bytes())
	}
	f.written = len(f.rows)
	s.err = cmp.Or(s.err, err)
}

// flush brings the open files up to date, and returns the first failure so far.
func (s *snapshots) flush() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for partition, f := range s.open {
		s.write(partition, f)
	}
	if s.err != nil {
		return fmt.Errorf("cannot write a snapshot (%w): make room, or choose another folder", s.err)
	}
	return nil
}
