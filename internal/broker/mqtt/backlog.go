package mqtt

import (
	"net"
	"sync/atomic"
	"time"
)

const (
	// A broker with deepBacklog messages unanswered has more than a pause's work to do.
	deepBacklog = 256
	answerPause = 500 * time.Microsecond
)

// patientConn pauses before it reads while the backlog is deep. Mosquitto sends each answer on its own,
// and waking for each takes CPU time that the broker could use.
type patientConn struct {
	net.Conn
	unanswered *atomic.Int32
}

func (c patientConn) Read(p []byte) (int, error) {
	if c.unanswered.Load() > deepBacklog {
		time.Sleep(answerPause)
	}
	return c.Conn.Read(p)
}
