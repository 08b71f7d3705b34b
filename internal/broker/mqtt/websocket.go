package mqtt

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"

	"github.com/coder/websocket"

	"github.com/tracekit/tracekit/internal/broker"
)

var overWebSocket = &broker.Protocol{
	Name: protocol.Name, Scheme: "ws", Port: "80", TLSScheme: "wss", TLSPort: "443",
	Parameters: protocol.Parameters, HasPath: true,
}

// usualPath is the one that most brokers serve, and those that serve any path accept.
const usualPath = "/mqtt"

// webSocket is a stream of bytes over a WebSocket.
type webSocket struct {
	net.Conn
	socket net.Conn
}

// Write counts all of a failed write as gone, since the library does not say how much of it has left.
// At QoS 0 a message may be lost, but must not be sent twice.
func (w webSocket) Write(p []byte) (int, error) {
	_, err := w.Conn.Write(p)
	return len(p), err
}

// Close does not wait for the broker to agree, as the library's would for seconds.
func (w webSocket) Close() error {
	err := w.socket.Close()
	_ = w.Conn.Close() // It fails, now that the socket is closed, but frees the library's goroutine.
	return err
}

// upgrade turns a connection that is past its TLS handshake into a WebSocket. It closes it if that fails.
func upgrade(ctx context.Context, socket net.Conn, e broker.Endpoint) (net.Conn, error) {
	dial := func(context.Context, string, string) (net.Conn, error) { return socket, nil }
	client := &http.Client{
		Transport:     &http.Transport{DialContext: dial, DialTLSContext: dial},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	address := e.URL
	address.Path = cmp.Or(address.Path, usualPath)
	address.RawQuery = ""
	//nolint:bodyclose // The library closes it.
	conn, response, err := websocket.Dial(ctx, address.String(), &websocket.DialOptions{
		HTTPClient: client, Subprotocols: []string{"mqtt"},
	})
	if err == nil {
		return webSocket{websocket.NetConn(context.Background(), conn, websocket.MessageBinary), socket}, nil
	}
	_ = socket.Close()
	if response != nil {
		return nil, fmt.Errorf("the server at %s gives no WebSocket at %s (%s): check the address's path",
			e.URL.Host, address.Path, response.Status)
	}
	return nil, e.Explain(err)
}
