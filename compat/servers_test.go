//go:build unix

package compat

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

// broker speaks Kafka's protocol, within the test's process.
type broker struct {
	t       *testing.T
	ctx     context.Context
	address string
	admin   *kadm.Client
}

func startBroker(ctx context.Context, t *testing.T) *broker {
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1))
	check(t, err)
	t.Cleanup(cluster.Close)
	address := cluster.ListenAddrs()[0]
	admin, err := kadm.NewOptClient(kgo.SeedBrokers(address))
	check(t, err)
	t.Cleanup(admin.Close)
	return &broker{t, ctx, address, admin}
}

// committed returns the committed messages of some topics, in order within each partition.
func (b *broker) committed(topics ...string) []*kgo.Record {
	ends, err := b.admin.ListEndOffsets(b.ctx, topics...)
	check(b.t, err)
	check(b.t, ends.Error())
	unread := 0
	ends.Each(func(end kadm.ListedOffset) {
		if end.Offset > 0 {
			unread++
		}
	})
	// A partition's last offset may be a transaction's marker, so those are read too.
	client, err := kgo.NewClient(kgo.SeedBrokers(b.address), kgo.ConsumeTopics(topics...),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords())
	check(b.t, err)
	defer client.Close()
	var records []*kgo.Record
	for unread > 0 {
		fetches := client.PollFetches(b.ctx)
		check(b.t, fetches.Err())
		for _, record := range fetches.Records() {
			if record.Offset == ends[record.Topic][record.Partition].Offset-1 {
				unread--
			}
			if !record.Attrs.IsControl() {
				records = append(records, record)
			}
		}
	}
	return records
}

// startRegistry serves a schema registry whose ids are hashes of the subject and the schema.
// Each message carries an id, so the hash of a replay covers what it registered.
func startRegistry(t *testing.T) (url string) {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /subjects/{subject}/versions", func(w http.ResponseWriter, r *http.Request) {
		var entry struct{ Schema, SchemaType string }
		err := json.NewDecoder(r.Body).Decode(&entry)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		sum := crc32.ChecksumIEEE([]byte(r.PathValue("subject") + entry.SchemaType + entry.Schema))
		fmt.Fprintf(w, `{"id":%d}`, sum>>1)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}
