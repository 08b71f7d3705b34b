package endpoint

import (
	"errors"

	"github.com/tracekit/tracekit/internal/wire"
	"github.com/tracekit/tracekit/replay"
)

// CheckPlan refuses what only Kafka can do, and names that a broker could take for a pattern.
func CheckPlan(plan replay.Plan) (err error) {
	if plan.Resume != "" {
		return errors.New("--resume needs Kafka's transactions")
	}
	for _, topic := range plan.Topics {
		err = errors.Join(err, wire.CheckTopic(topic.Name))
	}
	return err
}
