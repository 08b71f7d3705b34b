// Package kafkatest runs a broker that speaks Kafka's protocol inside your own process, for tests.
// It is the broker of "tracekit broker". It needs no Java and no container, and it proves nothing about Kafka itself.
package kafkatest

import "github.com/tracekit/tracekit/internal/broker/embedded"

// Broker is a running broker. It keeps its messages in memory, and deletes the oldest past 512 MB.
type Broker struct{ embedded *embedded.Broker }

// Start starts a broker on a free port of the loopback interface. The caller must close it.
func Start() (*Broker, error) {
	b, err := embedded.Start("127.0.0.1:0", embedded.DefaultMemory)
	if err != nil {
		return nil, err
	}
	return &Broker{b}, nil
}

// Address returns the HOST:PORT that clients connect to.
func (b *Broker) Address() string { return b.embedded.Address() }

// Close stops the broker and forgets its messages.
func (b *Broker) Close() { b.embedded.Close() }
