package twin

import (
	"cmp"
	"context"
	"fmt"
	"net"

	"github.com/tracekit/tracekit/internal/base/loopback"
)

// DefaultPort is where the page is served unless the user chooses.
const DefaultPort = "8787"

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
