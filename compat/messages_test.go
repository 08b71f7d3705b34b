//go:build unix

package compat

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

const mixes = 100

// options has the ways to give each option that changes what a replay sends.
var options = [][]string{
	{"--begin 270", "--begin 5m", "--begin 00:05:10"},
	// Laps and an end are never mixed, because eb1e35d played them wrongly where the end lay inside a part.
	{"--loop 2", "--loop 3", "--end 320", "--end 345"},
	{"--only probes", "--only loops,tolls", "--only probes,junction,eastbound", `--only "off ramp" --only cameras`},
	{"--bbox=-7.645,53.19,-7.61,53.21", "--bbox=-7.63,53.2,-7.6,53.205 --every 2s", "--every 3s", "--every 10s"},
	{"--multiply 2", "--multiply 3"},
	{"--shard 0/2", "--shard 1/2", "--shard 0/3"},
	{"--spread"},
	{"--delay"},
	{"--drop 1%", "--drop 0.3"},
	{"--duplicate 2%", "--duplicate 40%"},
	{"--late 5%:10s", "--late 50%:3m"},
	{"--pseudonymize"},
	{"--seed 0", "--seed 2", "--seed 18446744073709551615"},
	{"--format m50-json", "--format avro", "--format protobuf"},
	{"--pad 64", "--pad 170", "--pad 300"},
	{"--topic-prefix a.", "--topic probes=gps --topic loops=counts"},
	{"--partitioner murmur2", "--partitioner crc32", "--partitioner round-robin", "--partitioner single"},
	{"--partitions 3", "--partitions 7"},
}

// replays returns the listed replays, and seeded mixes in which each option has an even chance.
func replays(t *testing.T, r release) []string {
	cases := listedIn("messages.txt")(t, r)
	random := rand.New(rand.NewPCG(1, 1))
	for range mixes {
		args := []string{"replay dataset --rate max"}
		for _, ways := range options {
			if random.IntN(2) == 0 {
				args = append(args, ways[random.IntN(len(ways))])
			}
		}
		cases = append(cases, strings.Join(args, " "))
	}
	return cases
}

// observeMessages hashes the lines of a replay, which hold each message's topic, partition, key and value.
func observeMessages(s *sandbox, line string) []string {
	return []string{describeLines(s.run(line))}
}

func describeLines(lines []byte) string {
	return fmt.Sprintf("%d messages, SHA-256 %x", bytes.Count(lines, []byte("\n")), sha256.Sum256(lines))
}
