package twin

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/twin/geofence"
)

// CountsKey is the hash in Redis, after the prefix, that has each area's count.
const CountsKey = "area_counts"

// replaceShare swaps one partition's share of the totals for another. Saying the
// same twice changes nothing, so whoever takes a partition over need not know what came before.
var replaceShare = redis.NewScript(`
local old = redis.call('HGETALL', KEYS[2])
for i = 1, #old, 2 do redis.call('HINCRBY', KEYS[1], old[i], '-' .. old[i + 1]) end
redis.call('DEL', KEYS[2])
redis.call('SADD', KEYS[3], ARGV[1])
for i = 2, #ARGV, 2 do
	redis.call('HSET', KEYS[2], ARGV[i], ARGV[i + 1])
	redis.call('HINCRBY', KEYS[1], ARGV[i], ARGV[i + 1])
end
return 0`)

type sharedCounts struct {
	client  redis.UniversalClient
	address string
	// key has the totals. The names of the other keys begin with stem.
	key, stem string
	areas     []geofence.Area
}

func dialRedis(ctx context.Context, address, prefix string, areas []geofence.Area) (*sharedCounts, error) {
	options, err := redis.ParseURL(address)
	if err != nil { // whose text would quote a password
		return nil, errors.New("--redis takes redis://[[USER]:PASSWORD@]HOST[:PORT][/DB], or rediss:// for TLS")
	}
	logging.Disable()
	options.ContextTimeoutEnabled = true
	key := prefix + CountsKey
	s := &sharedCounts{client: redis.NewClient(options), address: options.Addr, key: key, stem: key, areas: areas}
	ctx, cancel := context.WithTimeout(ctx, broker.DialTimeout)
	defer cancel()

	// Only a cluster minds that keys are apart. Any other error comes again below.
	err = s.client.Exists(ctx, s.key, s.partitionsKey(), s.shareKey(0)).Err()
	if redis.HasErrorPrefix(err, "CROSSSLOT") {
		_ = s.client.Close()
		clusterOptions, err := redis.ParseClusterURL(address)
		if err != nil {
			return nil, fmt.Errorf("an option in --redis does not suit the cluster at %s (%w): leave it out", s.address, err)
		}
		clusterOptions.ContextTimeoutEnabled = true
		s.client = redis.NewClusterClient(clusterOptions)
		s.stem = "{" + key + "}" // this hash tag has the slot of the key itself, which so keeps its name
	}

	_, err = s.client.Pipelined(ctx, func(pipe redis.Pipeliner) error {
		for _, area := range areas {
			pipe.HIncrBy(ctx, s.key, area.ID, 0) // an empty area shows too
		}
		return nil
	})
	if err != nil {
		_ = s.client.Close()
		return nil, s.explain(err)
	}
	return s, nil
}

func (s *sharedCounts) explain(err error) error {
	return fmt.Errorf("cannot write to Redis at %s (%w): check the address, the password, and that it runs", s.address, err)
}

func (s *sharedCounts) partitionsKey() string { return s.stem + ":partitions" }

func (s *sharedCounts) shareKey(partition int32) string { return fmt.Sprint(s.stem, ":", partition) }

// dropFrom takes out the shares that an earlier run left for partitions which do not exist now.
func (s *sharedCounts) dropFrom(ctx context.Context, partitions int) error {
	known, err := s.client.SMembers(ctx, s.partitionsKey()).Result()
	gone := map[int32]map[int32]int{}
	for _, name := range known {
		if index, _ := strconv.Atoi(name); index >= partitions {
			gone[int32(index)] = nil
		}
	}
	if err == nil {
		_, err = s.exchange(ctx, gone)
	}
	if err != nil {
		return s.explain(err)
	}
	return nil
}

// exchange stores our partitions' counts, and returns those of all the others, by area.
func (s *sharedCounts) exchange(ctx context.Context, ours map[int32]map[int32]int) ([]int, error) {
	ctx, cancel := context.WithTimeout(ctx, broker.DialTimeout)
	defer cancel()
	elsewhere := make([]int, len(s.areas))
	var totals *redis.MapStringStringCmd
	if _, err := s.client.TxPipelined(ctx, func(pipe redis.Pipeliner) error {
		for partition, counts := range ours {
			share := []any{partition}
			for area, count := range counts {
				share, elsewhere[area] = append(share, s.areas[area].ID, count), elsewhere[area]-count
			}
			replaceShare.Eval(ctx, pipe, []string{s.key, s.shareKey(partition), s.partitionsKey()}, share...)
		}
		totals = pipe.HGetAll(ctx, s.key)
		return nil
	}); err != nil {
		return nil, err
	}
	for i, area := range s.areas {
		total, _ := strconv.Atoi(totals.Val()[area.ID])
		elsewhere[i] += total
	}
	return elsewhere, nil
}
