package broker

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tracekit/tracekit/replay"
)

// Kind is what one kind of broker declares about itself.
type Kind struct {
	// Name is how messages to the user write it.
	Name string
	// Schemes start its addresses, in lower case. The help shows the first.
	Schemes []string
	// Default marks the one kind whose addresses need no scheme.
	Default bool
	// Supports lists the features that it has. A request for any other is refused by name.
	Supports []Feature
	// CheckTopic is its rule for the names of topics.
	CheckTopic func(name string) error
	// Open checks a request and returns the broker, without touching the network.
	// It marks a mistake in the request with [Misuse].
	Open func(Request) (Broker, error)

	// Client, if set, is the library whose version a benchmark's result records.
	Client Library
	// IsDefault, if set, reports whether Broker.Tuning gives this value when the user has asked for nothing.
	IsDefault func(name, value string) bool
	// SaveCommand is set if the broker never keeps a message for a later reader.
	// It returns a shell command that saves a topic's messages as they pass.
	SaveCommand func(topic string) string
}

// Library is a broker's client.
type Library struct{ Name, Module string }

// Feature is something that only some brokers can do. Its value is the flag that asks for it.
type Feature string

// The features.
const (
	QoS             Feature = "qos"
	AckLevels       Feature = "acks"
	RequestBytes    Feature = "request-bytes"
	Paths           Feature = "path"
	Connections     Feature = "connections"
	Replication     Feature = "replication"
	Resume          Feature = "resume"
	SASL            Feature = "sasl"
	ClientID        Feature = "client-id"
	Compression     Feature = "compression"
	Linger          Feature = "linger"
	BatchBytes      Feature = "batch-bytes"
	Partitions      Feature = "partitions"
	Partitioner     Feature = "partitioner"
	EventTimestamps Feature = "record-time"
	Split           Feature = "split"
	FromStart       Feature = "from-start"
	// RebuildingGroups are groups that read their partitions from the start, as Subscription.Rebuild asks.
	RebuildingGroups Feature = "group"
)

// Has reports whether the kind supports a feature.
func (k *Kind) Has(feature Feature) bool { return slices.Contains(k.Supports, feature) }

// Require returns a [UsageError] that names each of the features that the kind lacks, and who has it.
func (k *Kind) Require(features ...Feature) error {
	var refusals []error
	for _, feature := range features {
		if k.Has(feature) {
			continue
		}
		var others []string
		for _, other := range kinds {
			if other.Has(feature) {
				others = append(others, other.Name)
			}
		}
		refusals = append(refusals, fmt.Errorf("%s cannot honour --%s, which is for %s: leave it out",
			k.Name, feature, strings.Join(others, " and ")))
	}
	return Misuse(refusals...)
}

// CheckPlan is for a sink's Open. It refuses names that break the kind's rule, and a resume that it cannot do.
func (k *Kind) CheckPlan(plan replay.Plan) error {
	if plan.Resume != "" && !k.Has(Resume) {
		return errors.New("--resume needs Kafka's transactions")
	}
	var refusals []error
	for _, topic := range plan.Topics {
		err := k.CheckTopic(topic.Name)
		if err != nil && topic.RecordedFrom != "" {
			err = fmt.Errorf("%w, and name it with --topic TABLE=NAME", err)
		}
		refusals = append(refusals, err)
	}
	return errors.Join(refusals...)
}
