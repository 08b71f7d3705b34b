package broker

import (
	"bufio"
	"errors"
	"net"
	"runtime"
	"sync"
	"time"
)

const (
	readAheadBytes = 16 << 10
	// maxPendingBytes may wait for the network before a writer has to.
	maxPendingBytes = 256 << 10
	// A write of worthwhileBytes repays its system call. A smaller one gives way up to maxYields times.
	worthwhileBytes = 16 << 10
	maxYields       = 64
	// lastWriteTime is how long Close waits for what is pending.
	lastWriteTime = 200 * time.Millisecond
)

var errInterrupted = errors.New("the connection is being closed")

// Buffered is a connection that spares a client's many small reads and writes a system call each.
// A write starts at once if the network is idle, and what is written meanwhile leaves together after it.
// A failure shows in a later Write, and in Read. So does a missed write deadline.
type Buffered struct {
	net.Conn
	incoming *bufio.Reader

	mu             sync.Mutex
	changed        sync.Cond
	pending, spare []byte
	// taken counts the bytes given to Write, and sent those of them that the network has.
	taken, sent int64
	sending     bool
	interrupted bool
	err         error
}

// Buffer takes a connection over.
func Buffer(conn net.Conn) *Buffered {
	b := &Buffered{Conn: conn, incoming: bufio.NewReaderSize(conn, readAheadBytes)}
	b.changed.L = &b.mu
	return b
}

// Read gives a failed write as its cause, since that has closed the connection.
func (b *Buffered) Read(p []byte) (int, error) {
	n, err := b.incoming.Read(p)
	if err == nil {
		return n, nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.err != nil {
		return n, b.err
	}
	return n, err
}

func (b *Buffered) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for len(b.pending) >= maxPendingBytes && b.err == nil {
		if b.interrupted {
			return 0, errInterrupted
		}
		b.changed.Wait()
	}
	if b.err != nil {
		return 0, b.err
	}
	b.pending = append(b.pending, p...)
	b.taken += int64(len(p))
	if !b.sending {
		b.sending = true
		go b.send()
	}
	return len(p), nil
}

func (b *Buffered) send() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for len(b.pending) > 0 && b.err == nil {
		b.gather()
		data := b.pending
		b.pending = b.spare[:0]
		b.mu.Unlock()
		n, err := b.Conn.Write(data)
		b.mu.Lock()
		b.spare = data
		b.sent += int64(n)
		b.err = err
		b.changed.Broadcast()
	}
	b.sending = false
	b.changed.Broadcast()
	if b.err != nil {
		_ = b.Conn.Close() // A client that only waits for answers would never learn of the failure.
	}
}

// gather lets the goroutines that are ready to run add to a small write. If none is, it returns at once.
// The caller holds the lock.
func (b *Buffered) gather() {
	for range maxYields {
		before := len(b.pending)
		if before >= worthwhileBytes {
			return
		}
		b.mu.Unlock()
		runtime.Gosched()
		b.mu.Lock()
		if len(b.pending) == before {
			return
		}
	}
}

// Taken returns how many bytes have been given to Write.
func (b *Buffered) Taken() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.taken
}

// AwaitSent returns once the network has so many bytes, or with the reason why it never will.
func (b *Buffered) AwaitSent(bytes int64) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	for b.sent < bytes {
		if b.err != nil {
			return b.err
		}
		if b.interrupted {
			return errInterrupted
		}
		b.changed.Wait()
	}
	return nil
}

// Interrupt has Write and AwaitSent fail from now on, wherever they would wait. Other writes still leave.
func (b *Buffered) Interrupt() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.interrupted = true
	b.changed.Broadcast()
}

// Close lets a client's last words leave first.
func (b *Buffered) Close() error {
	giveUp := time.AfterFunc(lastWriteTime, func() { _ = b.Conn.Close() })
	defer giveUp.Stop()
	b.mu.Lock()
	for b.sending {
		b.changed.Wait()
	}
	b.mu.Unlock()
	return b.Conn.Close()
}
