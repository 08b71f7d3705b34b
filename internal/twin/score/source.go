package score

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/tracekit/tracekit/internal/broker"
)

// Source says where a twin's events are.
type Source struct {
	// Name is the path of a file of JSON lines, "-" for Stdin, or a broker's address.
	Name  string
	Stdin io.Reader
	// Broker and Topic apply where the name is an address.
	Broker broker.Settings
	Topic  string
}

// Read returns the events. It takes the name for an address if it has a colon and no such file can be opened.
func (s Source) Read(ctx context.Context) (*Events, error) {
	if s.Name == "-" {
		return ReadLines(s.Stdin)
	}
	file, err := os.Open(s.Name)
	if err == nil {
		defer file.Close()
		return ReadLines(file)
	}
	if !strings.Contains(s.Name, ":") {
		return nil, fmt.Errorf("cannot read the events (%w): name a file of JSON lines, or a broker's HOST:PORT", err)
	}
	if kind, err := broker.KindOf(s.Name); err == nil && kind.SaveCommand != nil {
		return nil, broker.Misuse(fmt.Errorf("%s keeps no events: save them with %s while the twin runs, "+
			"and score that file", kind.Name, kind.SaveCommand(s.Topic)))
	}
	b, err := broker.Open(s.Name, s.Broker, nil)
	if err != nil {
		return nil, err
	}
	return ReadTopic(ctx, b, s.Topic)
}
