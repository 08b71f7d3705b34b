package twin

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/gomodule/redigo/redis"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/twin/geofence"
	"github.com/tracekit/tracekit/internal/twin/redisconn"
)

// CountsKey is the hash in Redis, after the prefix, that has each area's count.
const CountsKey = "area_counts"

// listAreas gives each area in ARGV a total, so that an empty one shows too.
const listAreas = `
for _, area in ipairs(ARGV) do redis.call('HINCRBY', KEYS[1], area, 0) end
return 0`

// replaceShares replaces some partitions' shares of the totals, and returns the totals. Running it
// twice changes nothing, so an instance that takes a partition over need not know what came before.
//
// KEYS are the totals, the set of partitions, and each partition's share. For each share, ARGV has
// the partition, the number of its areas, and then each area with its count.
const replaceShares = `
local at = 1
for k = 3, #KEYS do
	local old = redis.call('HGETALL', KEYS[k])
	for i = 1, #old, 2 do redis.call('HINCRBY', KEYS[1], old[i], '-' .. old[i + 1]) end
	redis.call('DEL', KEYS[k])
	redis.call('SADD', KEYS[2], ARGV[at])
	local areas = tonumber(ARGV[at + 1])
	at = at + 2
	for _ = 1, areas do
		redis.call('HSET', KEYS[k], ARGV[at], ARGV[at + 1])
		redis.call('HINCRBY', KEYS[1], ARGV[at], ARGV[at + 1])
		at = at + 2
	end
end
return redis.call('HGETALL', KEYS[1])`

// sharedCounts keeps the areas' counts in Redis, where the twins of a group add theirs up.
type sharedCounts struct {
	client *redisconn.Client
	// key has the totals. The names of the other keys begin with stem.
	key, stem string
	areas     []geofence.Area
}

func dialRedis(ctx context.Context, url, prefix string, areas []geofence.Area) (*sharedCounts, error) {
	client, err := redisconn.New(url, broker.DialTimeout)
	if err != nil {
		return nil, fmt.Errorf("--redis takes redis://[[USER]:PASSWORD@]HOST[:PORT][/DB], rediss:// for TLS, "+
			"or unix:///PATH, and this is %w", err)
	}
	key := prefix + CountsKey
	s := &sharedCounts{client: client, key: key, stem: key, areas: areas}
	if err := s.connect(ctx); err != nil {
		client.Close()
		return nil, s.explain(err)
	}
	return s, nil
}

func (s *sharedCounts) connect(ctx context.Context) error {
	isCluster, err := s.client.Connect(ctx, s.key, s.partitionsKey(), s.shareKey(0))
	if err != nil {
		return err
	}
	if isCluster {
		// This hash tag puts the other keys in the slot of the totals, so that those keep their name.
		s.stem = "{" + s.key + "}"
	}
	var ids []any
	for _, area := range s.areas {
		ids = append(ids, area.ID)
	}
	_, err = s.eval(listAreas, []any{s.key}, ids)
	return err
}

func (s *sharedCounts) eval(script string, keys, args []any) (any, error) {
	return s.client.Do(s.key, "EVAL", slices.Concat([]any{script, len(keys)}, keys, args)...)
}

func (s *sharedCounts) explain(err error) error {
	return fmt.Errorf("cannot write to Redis at %s (%w): check the address, the password, and that it runs",
		s.client.Address(), err)
}

func (s *sharedCounts) partitionsKey() string { return s.stem + ":partitions" }

func (s *sharedCounts) shareKey(partition int32) string { return fmt.Sprint(s.stem, ":", partition) }

// dropFrom takes out the shares that an earlier run left for partitions which do not exist now.
func (s *sharedCounts) dropFrom(partitions int) error {
	known, err := redis.Strings(s.client.Do(s.key, "SMEMBERS", s.partitionsKey()))
	if err != nil {
		return s.explain(err)
	}
	gone := map[int32]map[int32]int{}
	for _, name := range known {
		if index, _ := strconv.Atoi(name); index >= partitions {
			gone[int32(index)] = nil
		}
	}
	if _, err := s.exchange(gone); err != nil {
		return s.explain(err)
	}
	return nil
}

// exchange stores our partitions' counts, and returns those of all the others, by area.
func (s *sharedCounts) exchange(ours map[int32]map[int32]int) ([]int, error) {
	elsewhere := make([]int, len(s.areas))
	keys := []any{s.key, s.partitionsKey()}
	var args []any
	for partition, counts := range ours {
		keys = append(keys, s.shareKey(partition))
		args = append(args, partition, len(counts))
		for area, count := range counts {
			args = append(args, s.areas[area].ID, count)
			elsewhere[area] -= count
		}
	}
	totals, err := redis.StringMap(s.eval(replaceShares, keys, args))
	if err != nil {
		return nil, err
	}
	for i, area := range s.areas {
		total, _ := strconv.Atoi(totals[area.ID])
		elsewhere[i] += total
	}
	return elsewhere, nil
}
