package twin

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/tracekit/tracekit/internal/broker"
)

const (
	// checkEvery is how long no message must have come before the broker is checked, and the time between checks.
	checkEvery = 2 * time.Second
	// checkTimeout is longer than a dial may take, so that the broker's client names the cause where it can.
	checkTimeout = broker.DialTimeout + time.Second
	// checkValidFor is how long a check that succeeded shows the broker to be there.
	checkValidFor = checkEvery + checkTimeout
)

// brokerCheck tells a broker that is gone from one that has nothing to send. Each check opens a connection,
// so there is none unless a page is open and no message comes.
type brokerCheck struct {
	broker broker.Broker
	topic  string

	mu      sync.Mutex
	running bool
	began   time.Time // of the latest check that has finished
	err     error
}

// refresh starts a check in the background, if one is due.
func (c *brokerCheck) refresh(ctx context.Context) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.running && time.Since(c.began) >= checkEvery {
		c.running = true
		go c.run(ctx)
	}
}

func (c *brokerCheck) run(ctx context.Context) {
	began := time.Now()
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	_, err := c.broker.Describe(ctx, []string{c.topic})
	if err == nil && ctx.Err() != nil { // Describe leaves out the details that get no answer.
		err = fmt.Errorf("%s has not answered within %s", c.broker, checkTimeout)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.running = false
	c.began = began
	c.err = err
}

// latest returns when the latest finished check began, and its outcome.
func (c *brokerCheck) latest() (time.Time, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.began, c.err
}
