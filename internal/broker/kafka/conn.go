package kafka

import (
	"context"
	"errors"
	"net"
	"os"

	"github.com/tracekit/tracekit/internal/broker"
)

// drainingConn hides a failed write, so that the connection's reader is the one to find that it is broken.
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

// dialDraining must not be used with acks=0. Nothing is read then, so a broken connection would go unnoticed.
func (c Config) dialDraining(ctx context.Context, _, address string) (net.Conn, error) {
	conn, err := broker.DialTCP(ctx, address, c.TLS)
	if err != nil {
		return nil, err
	}
	return drainingConn{conn}, nil
}
