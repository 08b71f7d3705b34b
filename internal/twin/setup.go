package twin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/tracekit/tracekit/internal/base/loopback"
	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/twin/geofence"
)

const (
	// DefaultPort is where the page is served unless the user chooses.
	DefaultPort = "8787"
	// DefaultGroup is the group, after the prefix, of twins whose user names none.
	DefaultGroup = "tracekit-twin"
)

// SetBroker sets the broker and, if twins can share its partitions, the default group. Otherwise it refuses a group.
func (c *Config) SetBroker(b broker.Broker) error {
	c.Broker = b
	if c.Group != "" {
		return b.Kind().Require(broker.RebuildingGroups)
	}
	if b.Kind().Has(broker.RebuildingGroups) {
		c.Group = c.Prefix + DefaultGroup
	}
	return nil
}

// ReadGeofences reads the areas from a file. With no path, it refuses the outputs that need areas.
func (c *Config) ReadGeofences(path string) (err error) {
	switch {
	case path != "":
		c.Areas, err = geofence.Read(path)
	case c.Redis != "" || c.Snapshots != "":
		err = broker.Misuse(errors.New("--redis and --snapshots keep counts by area: give --geofences"))
	}
	return err
}

// Listen opens the port for a twin's page. With no address it tries DefaultPort and then any free port, so that a
// second twin on one machine starts all the same.
func Listen(ctx context.Context, address string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", loopback.Complete(cmp.Or(address, DefaultPort)))
	switch {
	case err == nil:
		return listener, nil
	case address == "":
		return Listen(ctx, "0")
	}
	return nil, fmt.Errorf("cannot serve at %s (%w): choose another address with --listen", address, err)
}
