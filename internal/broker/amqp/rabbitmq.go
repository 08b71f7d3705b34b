package amqp

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/Azure/go-amqp"

	"github.com/tracekit/tracekit/internal/broker"
)

// managesQueues reports whether isDurable and deleteQueue work. AMQP itself has
// no such requests, but RabbitMQ takes them from version 4 on.
func (c *connection) managesQueues() bool {
	version, found := strings.CutPrefix(c.product(), "RabbitMQ ")
	return found && !strings.HasPrefix(version, "3.")
}

// isDurable reports whether a queue outlasts a restart of the broker.
func (c *connection) isDurable(ctx context.Context, queue string) (bool, error) {
	answer, err := c.manage(ctx, http.MethodGet, queue)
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

// deleteQueue deletes a queue with its messages. One that does not exist is no error.
func (c *connection) deleteQueue(ctx context.Context, queue string) error {
	_, err := c.manage(ctx, http.MethodDelete, queue)
	return err
}

// manage makes one request about a queue.
// It closes the connection if no answer comes, since nothing else ends a send that the broker holds back.
func (c *connection) manage(ctx context.Context, method, queue string) (answer any, err error) {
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
		answer, err = c.request(ctx, method, queue)
		if !hasCondition(err, amqp.ErrCondPreconditionFailed) {
			break
		}
	}
	return answer, err
}

// request has a session of its own, since a refusal ends the session.
func (c *connection) request(ctx context.Context, method, queue string) (answer any, err error) {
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
	request := &amqp.Message{Value: amqp.Null{}, Properties: &amqp.MessageProperties{
		MessageID: rand.Text(), Subject: &method, To: new("/queues/" + url.PathEscape(queue)), ReplyTo: new("$me"),
	}}
	if err := sender.Send(ctx, request, nil); err != nil {
		return nil, err
	}
	response, err := receiver.Receive(ctx, nil)
	if err != nil {
		return nil, err
	}
	if p := response.Properties; p == nil || p.Subject == nil || *p.Subject != "200" {
		return nil, fmt.Errorf("the broker answered %v", response.Value)
	}
	return response.Value, nil
}
