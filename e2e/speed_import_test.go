//go:build unix

package e2e

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/tracekit/tracekit/datasets"
)

var importRows = flag.Int64("import.rows", 50_000_000, "how many rows BenchmarkImport sorts")

// BenchmarkImport sorts a day of a fleet's fixes, in random order in CSV. DuckDB sorts the same file into Parquet
// with the same codec, and with all the memory that it wants. Each million rows take about 150 MB of disk.
func BenchmarkImport(b *testing.B) {
	need(b, "duckdb")
	dir := b.TempDir()
	duckdb, program := command{program: "duckdb", dir: dir}, command{program: binary(b), dir: dir}
	duckdb.ok(b, "-c", fmt.Sprintf(`COPY (SELECT
		strftime(TIMESTAMP '2024-01-01' + to_milliseconds((hash(i) %% 86400000)::BIGINT), '%%xT%%X.%%gZ') AS ts,
		'bus-' || hash(i * 7 + 1) %% 5000 AS vehicle,
		round(53 + hash(i * 7 + 2) %% 1000000 / 1e6, 6) AS lat, round(-6 - hash(i * 7 + 3) %% 1000000 / 1e6, 6) AS lon,
		hash(i * 7 + 4) %% 1200 / 10 AS speed, hash(i * 7 + 5) %% 360 AS heading
		FROM range(%d) t(i)) TO 'fixes.csv'`, *importRows))
	watched := func(c command, args ...string) readings {
		check(b, os.RemoveAll(filepath.Join(dir, "out")))
		p := c.start(b, args...)
		r := p.peak(b)
		r["s"], r["cpu-s"] = p.took.Seconds(), p.cpu().Seconds()
		return r
	}
	o := race(b,
		contender{"import", func() readings {
			r := watched(program, "import", "fixes.csv", "--time", "ts", "--id", "vehicle", "--lat", "lat", "--lon", "lon", "-o", "out")
			dataset := must(datasets.Open(filepath.Join(dir, "out")))
			defer dataset.Close()
			if rows := dataset.Manifest().Messages(); rows != *importRows {
				b.Fatalf("%d rows were imported", rows)
			}
			return r
		}},
		contender{"duckdb", func() readings {
			r := watched(duckdb, "-c", "COPY (FROM 'fixes.csv' ORDER BY ts) TO 'out' (FORMAT parquet, COMPRESSION zstd)")
			delete(r, "MB") // That is only of the script that launches it.
			return r
		}})
	b.ReportMetric(o.ratio("import", "duckdb", "s"), "import/duckdb")
}
