package kafka

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tracekit/tracekit/replay"
)

func TestOrderingByPartitionKeepsEachPartitionsOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var buffer recordBuffer
	for range 200 {
		partitions := 1 + random.Int32N(200)
		messages := make([]replay.Message, random.IntN(700))
		want := make([][]int32, partitions)
		for i := range messages {
			p := random.Int32N(partitions)
			messages[i].Partition = p
			want[p] = append(want[p], int32(i))
		}
		buffer.orderByPartition(messages)
		got := make([][]int32, partitions)
		for _, i := range buffer.order {
			got[messages[i].Partition] = append(got[messages[i].Partition], i)
		}
		if !slices.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("the partitions have the messages %v, want %v", got, want)
		}
	}
}
