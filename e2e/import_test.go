//go:build unix

package e2e

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// realFile returns the path of some real data, which lies beside the real scenarios, or skips where there is none.
func realFile(tb testing.TB, name string) string {
	tb.Helper()
	need(tb, "duckdb")
	dir := filepath.Join(filepath.Dir(realScenarios()), "data")
	if !exists(dir) {
		tb.Skipf("needs real data in %s, beside the folder that TRACEKIT_SCENARIOS names", dir)
	}
	return filepath.Join(dir, name)
}

// importDigest imports a file, and returns the dataset and its digest.
func importDigest(t *testing.T, file string, flags ...string) (dataset, digest string) {
	t.Helper()
	dataset = output(t)
	printed := tracekit(t).ok(t, append([]string{"import", file, "-o", dataset, "--json"}, flags...)...)
	return dataset, decode[struct{ Digest string }](t, printed).Digest
}

// replayEquals compares a replay with a query, whose columns are the key and then those of the value.
// The query gives the rows in the file's order, which a replay must keep among those of one instant.
func replayEquals(t *testing.T, dataset, query string, rows int) {
	t.Helper()
	messages := filepath.Join(t.TempDir(), "messages.jsonl")
	writeFile(t, messages, "%s", tracekit(t).ok(t, "replay", dataset, "--rate", "max"))
	got := duck(t, fmt.Sprintf(`
		CREATE TABLE original AS %s;
		CREATE TABLE sent AS SELECT key AS message_key, unnest(value) FROM read_json('%s', sample_size = -1);
		CREATE VIEW want AS SELECT row_number() OVER (ORDER BY time, rowid), * REPLACE (time::TIMESTAMP AS time) FROM original;
		CREATE VIEW got AS SELECT rowid + 1, * REPLACE (time::TIMESTAMP AS time) FROM sent;
		SELECT (SELECT count(*) FROM want), (SELECT count(*) FROM got), (SELECT count(*) FROM (FROM want EXCEPT ALL FROM got)),
			(SELECT list(column_name)[2:] FROM (DESCRIBE original)) = (SELECT list(column_name)[2:] FROM (DESCRIBE sent))`,
		query, messages))
	if want := []string{fmt.Sprint(rows), fmt.Sprint(rows), "0", "true"}; !slices.Equal(got[0], want) {
		t.Errorf("the rows in the file, in the replay and that differ, and whether the names agree: %v, want %v", got[0], want)
	}
}

const busColumns = "ts,line,direction,pattern,day,journey,operator,congestion,lon,lat,delay,block,vehicle,stop,at_stop"

// realTexts has each real text file, with a query in which DuckDB reads it from FILE.
var realTexts = []struct {
	name  string
	flags []string
	rows  int
	query string
}{
	{"berlin/mq_hr_2024_10.csv.gz", []string{"--time", "tag,stunde", "--zone", "Europe/Berlin", "--id", "mq_name", "--null", "-1"}, 116_059,
		`SELECT mq_name AS message_key, (tag + to_hours(stunde)) AT TIME ZONE 'Europe/Berlin' AS time, * EXCLUDE (tag, stunde)
		FROM read_csv(FILE, dateformat = '%d.%m.%Y', nullstr = '-1')`},
	{"dublin-bus/siri.20130131.csv", []string{"--columns", busColumns, "--time", "ts", "--id", "vehicle", "--lat", "lat", "--lon", "lon", "--null", "null"}, 10_000,
		`SELECT vehicle::TEXT AS message_key, make_timestamp(ts) AS time, * EXCLUDE (ts)
		FROM read_csv(FILE, header = false, names = string_split('` + busColumns + `', ','), nullstr = ['null', ''], sample_size = -1)`},
	{"webtris/a40_2014.csv", []string{"--time", "local date,local time", "--zone", "Europe/London"}, 12_000,
		`SELECT NULL AS message_key, (strptime("Local Date" || "Local Time", '%d/%m/%Y%X')) AT TIME ZONE 'Europe/London' AS time,
			COLUMNS('^(?:Day|Total|Speed).*')::DOUBLE
		FROM read_csv(FILE, skip = 3, header = true, delim = ',', all_varchar = true, null_padding = true)`},
	{"ndw/keyed.txt", []string{"--time", "timestamp", "--id", "key", "--lat", "lat", "--lon", "long"}, 1140,
		`SELECT key AS message_key, j.timestamp AS time, j.lat, j.long, j.flow, j.period, j.accuracy, j.num_lanes, key, j.speed
		FROM (SELECT key, from_json(value, '{"timestamp": "TIMESTAMP", "lat": "DOUBLE", "long": "DOUBLE", "flow": "DOUBLE",
				"period": "DOUBLE", "accuracy": "DOUBLE", "num_lanes": "DOUBLE", "speed": "DOUBLE"}') AS j
			FROM read_csv(FILE, delim = '=', quote = '', header = false, names = ['key', 'value']))`},
}

func TestRealFilesReplayAsDuckDBReadsThem(t *testing.T) {
	tested := []string{"mbta/vehiclepositions.pb", "mbta/vehiclepositions.txtpb"}
	for _, file := range realTexts {
		tested = append(tested, file.name)
		t.Run(filepath.Dir(file.name), func(t *testing.T) {
			path := realFile(t, file.name)
			dataset, _ := importDigest(t, path, file.flags...)
			tracekit(t).ok(t, "verify", dataset)
			replayEquals(t, dataset, strings.Replace(file.query, "FILE", "'"+path+"'", 1), file.rows)
		})
	}
	for _, path := range must(filepath.Glob(realFile(t, "*/*"))) {
		if name := must(filepath.Rel(realFile(t, ""), path)); !slices.Contains(tested, name) {
			t.Errorf("no test imports %s", name)
		}
	}
}

// agencyFixes turns the agency's decoding, which has a field on each line, into JSON lines with names such as trip.trip_id.
func agencyFixes(text string) string {
	var lines bytes.Buffer
	var path []string
	fix := map[string]string{}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		name, value, _ := strings.Cut(line, ": ")
		switch {
		case strings.HasSuffix(line, " {"):
			path = append(path, strings.TrimSuffix(line, " {"))
		case line == "}" && slices.Equal(path, []string{"entity"}):
			lines.Write(append(must(json.Marshal(fix)), '\n'))
			clear(fix)
			path = nil
		case line == "}":
			path = path[:len(path)-1]
		case len(path) > 0 && path[0] == "entity":
			fix[strings.Join(append(slices.Clone(path[min(2, len(path)):]), name), ".")] = strings.Trim(value, `"`)
		}
	}
	return lines.String()
}

func TestMBTAEqualsTheAgencysDecoding(t *testing.T) {
	decoding := realFile(t, "mbta/vehiclepositions.txtpb")
	fixes := filepath.Join(t.TempDir(), "fixes.jsonl")
	writeFile(t, fixes, "%s", agencyFixes(readFile(t, decoding)))
	dataset, digest := importDigest(t, realFile(t, "mbta/vehiclepositions.pb"))
	replayEquals(t, dataset, `SELECT "vehicle.id" AS message_key, to_timestamp(timestamp::BIGINT) AS time,
		"vehicle.id" AS vehicle_id, "vehicle.label" AS vehicle_label, NULL AS license_plate,
		"position.latitude"::FLOAT::DOUBLE AS latitude, "position.longitude"::FLOAT::DOUBLE AS longitude,
		"position.bearing"::FLOAT::DOUBLE AS bearing, NULL AS odometer, NULL AS speed,
		"trip.trip_id" AS trip_id, "trip.route_id" AS route_id, "trip.direction_id"::INT AS direction_id,
		NULL AS start_time, "trip.start_date" AS start_date, "trip.schedule_relationship" AS schedule_relationship,
		current_stop_sequence::INT AS current_stop_sequence, stop_id, current_status,
		NULL AS congestion_level, NULL AS occupancy_status, NULL AS occupancy_percentage, id AS entity_id
		FROM '`+fixes+`'`, 48)
	if _, fromText := importDigest(t, decoding); fromText != digest {
		t.Errorf("the text gives %s, and the snapshot %s", fromText, digest)
	}
}

// resavings are the ways in which spreadsheets and Windows change a file of any text format.
var resavings = map[string]func(string) string{
	"CRLF":            func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
	"byte-order mark": func(s string) string { return "\ufeff" + s },
	"UTF-16": func(s string) string {
		return must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s))
	},
	"no last line end": strings.TrimSpace,
	"empty lines":      func(s string) string { return strings.ReplaceAll(s, "\n", "\n\n") },
}

// spreadsheetResavings are those for delimited text, whose cells hold no separator.
func spreadsheetResavings(separator string) map[string]func(string) string {
	decimal := regexp.MustCompile(`(?m)(^|;)(-?\d+)\.(\d+)(;|$)`)
	return map[string]func(string) string{
		"tabs": func(s string) string { return strings.ReplaceAll(s, separator, "\t") },
		"decimal commas": func(s string) string {
			s = strings.ReplaceAll(s, separator, ";")
			// A match takes the separator after it, so neighbours need a second pass.
			return decimal.ReplaceAllString(decimal.ReplaceAllString(s, "$1$2,$3$4"), "$1$2,$3$4")
		},
		"quotes": func(s string) string {
			return `"` + strings.NewReplacer(separator, `"`+separator+`"`, "\n", "\"\n\"").Replace(strings.TrimSpace(s)) + `"`
		},
		"empty cells": func(s string) string {
			return strings.ReplaceAll(s+"\n", "\n", separator+separator+"\n")
		},
	}
}

// topOf returns the first lines of a text file, with plain line ends. In each file they settle day against month.
func topOf(t *testing.T, path string) string {
	t.Helper()
	text := readFile(t, path)
	if filepath.Ext(path) == ".gz" {
		text = string(must(io.ReadAll(must(gzip.NewReader(strings.NewReader(text))))))
	}
	lines := slices.Collect(strings.Lines(strings.ReplaceAll(text, "\r", "")))
	return strings.Join(lines[:min(len(lines), 1500)], "")
}

func sameWhenSavedAgain(t *testing.T, text, separator string, flags ...string) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "saved")
	digestOf := func(text string, more ...string) string {
		writeFile(t, file, "%s", text)
		_, digest := importDigest(t, file, slices.Concat(flags, more)...)
		return digest
	}
	want := digestOf(text)
	ways := []map[string]func(string) string{resavings}
	if separator != "" {
		ways = append(ways, spreadsheetResavings(separator))
	}
	for _, resavings := range ways {
		for name, resave := range resavings {
			if digestOf(resave(text)) != want {
				t.Errorf("with %s the rows differ", name)
			}
		}
	}

	// The last capital letter is within a text, in a row.
	at := strings.LastIndexAny(text, "ABCDEFGHIJKLMNOPQRSUVWXY")
	accented := digestOf(text[:at] + "é" + text[at:])
	if digestOf(text[:at]+"\xe9"+text[at:], "--encoding", "windows-1252") != accented || accented == want {
		t.Error("in Windows-1252 the rows differ")
	}
	tracekit(t).start(t, append([]string{"import", file, "-o", output(t)}, flags...)...).exits(t, 1, "--encoding")
}

func TestTextSavedAgainGivesTheSameRowsOrACause(t *testing.T) {
	for i, file := range realTexts {
		t.Run(filepath.Dir(file.name), func(t *testing.T) {
			sameWhenSavedAgain(t, topOf(t, realFile(t, file.name)), []string{";", ",", ",", ""}[i], file.flags...)
		})
	}
	t.Run("mbta", func(t *testing.T) {
		text := readFile(t, realFile(t, "mbta/vehiclepositions.txtpb"))
		sameWhenSavedAgain(t, text+`entity { id: "A" vehicle { } }`+"\n", "")
	})
	t.Run("gpx", func(t *testing.T) {
		sameWhenSavedAgain(t, "<gpx>\n<trk><name>Ride</name><trkseg>\n"+
			`<trkpt lat="53.1" lon="-6.2"><time>2024-03-14T08:00:00Z</time></trkpt>`+"\n</trkseg></trk></gpx>\n", "")
	})
}

func TestCSVParquetAndJSONLinesGiveOneDigest(t *testing.T) {
	dir := t.TempDir()
	duck(t, fmt.Sprintf(`CREATE TABLE fixes AS SELECT
			TIMESTAMP '2024-03-14' + to_milliseconds((hash(i) %% 500 * 250)::BIGINT) AS ts,
			9007199254740993 + i %% 40 AS vehicle, 53 + i / 7e4 AS lat, -6 - i / 3e4 AS lon,
			printf('%%04d', i %% 1200) AS pattern, ['a "b", c', e'two\nlines', 'Süd', NULL][1 + i %% 4] AS note,
			(i %% 5 - 1)::DOUBLE AS count, nullif(i %% 3, 0) = 1 AS moving, 10 ** (i %% 600 - 300) / 3 AS extreme,
			(i / 8)::DECIMAL(9, 2) AS fare, DATE '2024-01-01' + i::INT AS day, to_timestamp(1710000000 + i / 4) AS seen,
			md5(i::TEXT)::UUID AS trip, NULL::INT AS nothing
			FROM range(5000) t(i);
		COPY fixes TO '%[1]s/fixes.csv'; COPY fixes TO '%[1]s/fixes.parquet'; COPY fixes TO '%[1]s/fixes.jsonl'`, dir))
	var digests []string
	for _, name := range []string{"fixes.csv", "fixes.parquet", "fixes.jsonl"} {
		_, digest := importDigest(t, filepath.Join(dir, name), "--time", "ts", "--id", "vehicle", "--lat", "lat", "--lon", "lon", "--null", "-1")
		digests = append(digests, digest)
	}
	if len(slices.Compact(slices.Clone(digests))) != 1 {
		t.Errorf("CSV, Parquet and JSON lines give %v", digests)
	}
}

func TestAYearOfHourlyRowsIsAFewParts(t *testing.T) {
	file := filepath.Join(t.TempDir(), "year.csv")
	duck(t, `COPY (SELECT 'site-' || site AS site, hour, hash(hour, site) % 2000 AS count
		FROM range(10) s(site), range(TIMESTAMP '2024-01-01', TIMESTAMP '2025-01-01', INTERVAL 1 HOUR) h(hour)
		ORDER BY site, hour) TO '`+file+`'`)
	dataset, _ := importDigest(t, file, "--time", "hour", "--id", "site")
	between(t, "parts", float64(len(must(filepath.Glob(filepath.Join(dataset, "readings", "*"))))), 1, 3)
	replayEquals(t, dataset, "SELECT site AS message_key, hour AS time, site, count FROM '"+file+"'", 10*366*24)
}

// A csv block is the file that the line above it names. The page's commands must print what it shows.
func TestTheImportPagePrintsWhatItShows(t *testing.T) {
	need(t, "duckdb")
	dir := t.TempDir()
	check(t, os.Symlink(binary(t), filepath.Join(dir, "tracekit")))
	page := readFile(t, filepath.Join(root, "docs", "import.md"))
	for _, file := range regexp.MustCompile("(?s)`([\\w.]+)`:\n\n```csv\n(.*?)```").FindAllStringSubmatch(page, -1) {
		writeFile(t, filepath.Join(dir, file[1]), "%s", file[2])
	}
	var script, want strings.Builder
	for _, block := range fencedBlock.FindAllStringSubmatch(page, -1) {
		continued := false
		for line := range strings.Lines(block[2]) {
			typed, isCommand := strings.CutPrefix(line, "$ ")
			switch {
			case block[1] != "console":
			case isCommand || continued:
				script.WriteString(typed)
				continued = strings.HasSuffix(line, "\\\n")
			default:
				want.WriteString(line)
			}
		}
	}
	shell := command{program: "bash", dir: dir, env: []string{"PATH=" + dir + string(os.PathListSeparator) + os.Getenv("PATH")}}
	got := slowness.ReplaceAllString(shell.ok(t, "-c", "exec 2>&1\n"+script.String()), "")
	if got != want.String() || !strings.Contains(script.String(), "duckdb") {
		t.Errorf("the commands print\n%s\nand the page shows\n%s", got, &want)
	}
}
