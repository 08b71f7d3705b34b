//go:build !dds || !cgo

package dds

import (
	"errors"

	"github.com/tracekit/tracekit/internal/broker"
)

func (Config) asBroker() (broker.Broker, error) {
	return nil, errors.New("this build has no DDS, which needs a C library: install Eclipse Cyclone DDS 0.10 " +
		"(Debian: apt-get install cyclonedds-dev), and in a clone run " +
		"CGO_ENABLED=1 go install -tags dds ./cmd/tracekit")
}
