package amqp

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/Azure/go-amqp"

	"github.com/tracekit/tracekit/internal/broker"
)

// errNotFound is RabbitMQ's answer about a queue that does not exist.
var errNotFound = errors.New("the broker answered that there is none")

// ensureQueue creates a durable queue unless there is one, and reports whether it outlasts a restart.
// If expiry is not zero, the broker deletes a new queue once it has had no reader for that long.
func (c *connection) ensureQueue(ctx context.Context, queue string, expiry time.Duration) (durable bool, err error) {
	answer, err := c.manage(ctx, http.MethodGet, queueAddress(queue), amqp.Null{})
	if errors.Is(err, errNotFound) {
		arguments := map[string]any{}
		if expiry != 0 {
			arguments["x-expires"] = expiry.Milliseconds()
		}
		settings := map[string]any{"durable": true, "exclusive": false, "auto_delete": false, "arguments": arguments}
		answer, err = c.manage(ctx, http.MethodPut, queueAddress(queue), settings)
	}
	if err != nil {
		return false, err
	}
	properties, _ := answer.(map[string]any)
	durable, told := properties["durable"].(bool)
	if !told {
		return false, fmt.Errorf("the broker answered %v", answer)
	}
	return durable, nil
}

// bind has an exchange put the messages with some routing key into a queue.
func (c *connection) bind(ctx context.Context, queue string, to target) error {
	_, err := c.manage(ctx, http.MethodPost, "/bindings", map[string]any{
		"source": to.exchange, "binding_key": to.key, "destination_queue": queue, "arguments": map[string]any{},
	})
	return err
}

// deleteQueue deletes a queue with its messages. One that does not exist is no error.
func (c *connection) deleteQueue(ctx context.Context, queue string) error {
	_, err := c.manage(ctx, http.MethodDelete, queueAddress(queue), amqp.Null{})
	return err
}

// manage makes one of the requests that RabbitMQ takes from version 4 on. AMQP itself has none.
// It closes the connection if no answer comes, since nothing else ends a send that the broker holds back.
func (c *connection) manage(ctx context.Context, method, path string, body any) (answer any, err error) {
	ctx, cancel := context.WithTimeout(ctx, broker.DialTimeout)
	defer cancel()
	stopWatching := context.AfterFunc(ctx, c.close)
	defer func() {
		if !stopWatching() && err != nil {
			err = fmt.Errorf("the broker has not answered within %s, as when it is short of memory or disk",
				broker.DialTimeout)
		}
	}()
	// The client gives credit for the answer in the background, and RabbitMQ refuses a request that overtakes that.
	for range 5 {
		answer, err = c.request(ctx, method, path, body)
		if !hasCondition(err, amqp.ErrCondPreconditionFailed) {
			break
		}
	}
	return answer, err
}

// request has a session of its own, since a refusal ends the session.
func (c *connection) request(ctx context.Context, method, path string, body any) (answer any, err error) {
	session, err := c.client.NewSession(ctx, nil)
	if err != nil {
		return nil, err
	}
	defer session.Close(ctx)

	// The two links are paired by their name.
	const node, name = "/management", "management"
	paired := map[string]any{"paired": true}
	settled := amqp.SenderSettleModeSettled.Ptr()
	first := amqp.ReceiverSettleModeFirst.Ptr()
	receiver, err := session.NewReceiver(ctx, node, &amqp.ReceiverOptions{
		Name: name, Properties: paired, TargetAddress: node,
		SettlementMode: first, RequestedSenderSettleMode: settled,
	})
	if err != nil {
		return nil, err
	}
	sender, err := session.NewSender(ctx, node, &amqp.SenderOptions{
		Name: name, Properties: paired, SourceAddress: node,
		SettlementMode: settled, RequestedReceiverSettleMode: first,
	})
	if err != nil {
		return nil, err
	}
	request := &amqp.Message{Value: body, Properties: &amqp.MessageProperties{
		MessageID: rand.Text(), Subject: &method, To: &path, ReplyTo: new("$me"),
	}}
	if err := sender.Send(ctx, request, nil); err != nil {
		return nil, err
	}
	response, err := receiver.Receive(ctx, nil)
	if err != nil {
		return nil, err
	}
	var status string
	if p := response.Properties; p != nil && p.Subject != nil {
		status = *p.Subject
	}
	switch {
	case strings.HasPrefix(status, "2"):
		return response.Value, nil
	case status == "404" && method == http.MethodGet:
		return nil, errNotFound
	}
	return nil, fmt.Errorf("the broker answered %v", response.Value)
}
