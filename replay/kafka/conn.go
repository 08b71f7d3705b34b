package kafka

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"os"

	"github.com/tracekit/tracekit/internal/endpoint"
)

// drainingConn leaves it to the reader to find that the connection is broken.
//
// On a failed write, franz-go drops the answers that have arrived and are still unread, and sends
// those batches again. A broker that has restarted knows only the last of them for a repeat, and
// refuses the others as out of sequence, which ends franz-go's producer.
type drainingConn struct{ net.Conn }

func (c drainingConn) Write(p []byte) (int, error) {
	n, err := c.Conn.Write(p)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return n, err
	}
	return len(p), nil
}

// dialDraining is only for requests that are answered.
func (c Config) dialDraining(ctx context.Context, network, address string) (net.Conn, error) {
	plain := &net.Dialer{Timeout: endpoint.Timeout}
	dial := plain.DialContext
	if c.TLS != nil {
		dial = (&tls.Dialer{NetDialer: plain, Config: c.TLS}).DialContext
	}
	conn, err := dial(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return drainingConn{conn}, nil
}
