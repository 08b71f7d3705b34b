package broker

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"testing"
	"testing/synctest"
	"time"
)

func TestBufferedWritesArriveWholeAndInOrderBeforeTheClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ours, theirs := net.Pipe()
		want := make([]byte, 5*maxPendingBytes)
		_, _ = rand.NewChaCha8([32]byte{}).Read(want)
		go func() {
			conn, random := Buffer(ours), rand.New(rand.NewPCG(1, 1))
			defer conn.Close()
			for rest := want; len(rest) > 0; {
				n, _ := conn.Write(rest[:min(len(rest), random.IntN(300))])
				rest = rest[n:]
			}
		}()
		if got, err := io.ReadAll(theirs); err != nil || !bytes.Equal(got, want) {
			t.Errorf("got %d of %d bytes, or others: %v", len(got), len(want), err)
		}
	})
}

func TestABufferedConnectionTellsWhatLeftBeforeItBroke(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ours, theirs := net.Pipe()
		conn := Buffer(ours)
		_, _ = conn.Write([]byte("onetwo"))
		_, _ = io.ReadFull(theirs, make([]byte, 3))
		_ = theirs.Close()
		if first, second := conn.AwaitSent(3), conn.AwaitSent(6); first != nil || !errors.Is(second, io.ErrClosedPipe) {
			t.Errorf("got %v and %v", first, second)
		}
		if _, err := conn.Write([]byte("three")); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("a later write gives %v", err)
		}
	})
}

func TestABufferedConnectionClosesThoughNobodyReads(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ours, _ := net.Pipe()
		conn, began, ended := Buffer(ours), time.Now(), make(chan struct{})
		go func() {
			defer close(ended)
			for err := error(nil); err == nil; {
				_, err = conn.Write(make([]byte, 1000))
			}
		}()
		synctest.Wait()
		_ = conn.Close()
		<-ended
		if took := time.Since(began); took != lastWriteTime || conn.Taken() > 2*maxPendingBytes+2000 {
			t.Errorf("it took %v, and held %d bytes", took, conn.Taken())
		}
	})
}

func TestAnInterruptEndsWaitsAndLetsLastWordsLeave(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ours, theirs := net.Pipe()
		conn, waited := Buffer(ours), make(chan error)
		_, _ = conn.Write([]byte("one"))
		go func() { waited <- conn.AwaitSent(3) }()
		synctest.Wait()
		conn.Interrupt()
		if err := <-waited; !errors.Is(err, errInterrupted) {
			t.Errorf("the wait ends with %v", err)
		}
		_, _ = conn.Write([]byte("bye"))
		go conn.Close()
		if got, err := io.ReadAll(theirs); string(got) != "onebye" {
			t.Errorf("got %q and %v", got, err)
		}
	})
}
