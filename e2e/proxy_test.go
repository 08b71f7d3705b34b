//go:build unix

package e2e

import (
	"bytes"
	"context"
	framing "encoding/binary"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// slowProxy stands before a Kafka cluster, at another loopback address, and interferes with produce requests.
type slowProxy struct {
	brokers string
	delay   atomic.Int64
	// stallUntil, in Unix nanoseconds, holds them until then.
	stallUntil atomic.Int64
	// sizeLimit, if set, closes the connection on a larger one.
	sizeLimit atomic.Int64
	// dropsAnswers loses all that the brokers send.
	dropsAnswers atomic.Bool
	// droppedSeveral is set once one connection has lost three answers.
	droppedSeveral atomic.Bool
	// advertised is the host at which the brokers seem to be.
	advertised        atomic.Value
	produced, largest atomic.Int64
}

func newSlowProxy(t *testing.T, c cluster) *slowProxy { return newProxyAt(t, c, "127.0.0.2") }

// newProxyAt takes a host that is as long as 127.0.0.1, since it replaces that within the answers.
func newProxyAt(t *testing.T, c cluster, host string) *slowProxy {
	p := &slowProxy{brokers: strings.ReplaceAll(c.brokers, "127.0.0.1", host)}
	p.advertised.Store(host)
	p.serve(t.Context(), t, c, host)
	return p
}

// serve takes connections at a host, and drops them all when ctx ends.
func (p *slowProxy) serve(ctx context.Context, t *testing.T, c cluster, host string) {
	for broker := range strings.SplitSeq(c.brokers, ",") {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", strings.Replace(broker, "127.0.0.1", host, 1))
		if err != nil {
			t.Skipf("needs a second loopback address: %v", err)
		}
		t.Cleanup(func() { _ = listener.Close() })
		context.AfterFunc(ctx, func() { _ = listener.Close() })
		go func() {
			for {
				client, err := listener.Accept()
				if err != nil {
					return
				}
				server, err := new(net.Dialer).DialContext(ctx, "tcp", broker)
				if err != nil {
					_ = client.Close()
					continue
				}
				context.AfterFunc(ctx, func() { _ = client.Close() })
				go p.requests(client, server)
				go p.responses(server, client)
			}
		}()
	}
}

func readFrame(conn net.Conn) []byte {
	frame := make([]byte, 4)
	if _, err := io.ReadFull(conn, frame); err != nil {
		return nil
	}
	frame = append(frame, make([]byte, framing.BigEndian.Uint32(frame))...)
	if _, err := io.ReadFull(conn, frame[4:]); err != nil {
		return nil
	}
	return frame
}

// requests reads on while one waits, as a long cable would.
func (p *slowProxy) requests(client, server net.Conn) {
	type delayed struct {
		frame []byte
		due   time.Time
	}
	line := make(chan delayed, 1000)
	defer close(line)
	go func() {
		defer server.Close()
		for d := range line {
			time.Sleep(time.Until(d.due))
			_, _ = server.Write(d.frame)
		}
	}()
	for frame := readFrame(client); frame != nil; frame = readFrame(client) {
		due := time.Now()
		if isProduce := frame[4] == 0 && frame[5] == 0; isProduce {
			p.produced.Add(1)
			size := int64(len(frame))
			if limit := p.sizeLimit.Load(); limit != 0 && size > limit {
				return
			}
			for largest := p.largest.Load(); size > largest; largest = p.largest.Load() {
				p.largest.CompareAndSwap(largest, size)
			}
			due = time.Unix(0, max(due.UnixNano()+p.delay.Load(), p.stallUntil.Load()))
		}
		line <- delayed{frame, due}
	}
}

// responses makes the brokers seem to be at the proxy.
func (p *slowProxy) responses(server, client net.Conn) {
	defer client.Close()
	dropped := 0
	for frame := readFrame(server); frame != nil; frame = readFrame(server) {
		if !p.dropsAnswers.Load() {
			_, _ = client.Write(bytes.ReplaceAll(frame, []byte("127.0.0.1"), []byte(p.advertised.Load().(string))))
			continue
		}
		dropped++
		if dropped == 3 {
			p.droppedSeveral.Store(true)
		}
	}
}

// cuttingProxy passes bytes on, and drops each connection once so many have gone one way.
func cuttingProxy(t *testing.T, target string, after int64) (address string, cuts func() int) {
	listener := must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	var count atomic.Int64
	pass := func(from, to net.Conn) {
		if n, _ := io.CopyN(to, from, after); n == after {
			count.Add(1)
		}
		_, _ = from.Close(), to.Close()
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			if server, err := new(net.Dialer).DialContext(t.Context(), "tcp", target); err == nil {
				go pass(client, server)
				go pass(server, client)
			}
		}
	}()
	return listener.Addr().String(), func() int { return int(count.Load()) }
}
