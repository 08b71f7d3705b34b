package pulsar

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/tracekit/tracekit/internal/broker"
)

const (
	adminTimeout   = 30 * time.Second
	maxAnswerBytes = 4 << 20
	// maxVersionBytes keeps a stranger's web page out of a result.
	maxVersionBytes = 40
)

// deliverySettings are the broker's settings that a result records.
var deliverySettings = []string{
	"brokerDeduplicationEnabled",
	"managedLedgerDefaultEnsembleSize",
	"managedLedgerDefaultWriteQuorum",
	"managedLedgerDefaultAckQuorum",
}

// call makes a request of the web service. "Not found" and "conflict" are left to the caller, and are no error.
func (c cluster) call(ctx context.Context, method, path, body string) (answer []byte, status int, err error) {
	ctx, cancel := context.WithTimeout(ctx, adminTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, c.adminURL+"/admin/v2/"+path, strings.NewReader(body))
	if err != nil {
		return nil, 0, err
	}
	request.Header.Set("Content-Type", "application/json")
	switch e := c.endpoint; e.User {
	case "":
	case tokenUser:
		request.Header.Set("Authorization", "Bearer "+e.Password)
	default:
		request.SetBasicAuth(e.User, e.Password)
	}
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: c.endpoint.TLS, DisableKeepAlives: true}}
	response, err := client.Do(request)
	if err != nil {
		//nolint:staticcheck // The capital letter starts a name.
		return nil, 0, fmt.Errorf("Pulsar's web service does not answer at %s (%w): "+
			"name it with ?admin=URL after the address", c.adminURL, errors.Unwrap(err))
	}
	defer response.Body.Close()
	answer, err = io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
	status = response.StatusCode
	if status < http.StatusMultipleChoices || status == http.StatusNotFound || status == http.StatusConflict {
		return answer, status, err
	}
	return answer, status, c.explainStatus(response, answer)
}

func (c cluster) explainStatus(response *http.Response, answer []byte) error {
	said := response.Status
	var explanation struct{ Reason string }
	if json.Unmarshal(answer, &explanation) == nil && explanation.Reason != "" {
		said += fmt.Sprintf(" (%.200q)", explanation.Reason)
	}
	err := fmt.Errorf("the web service at %s says %s: check ?admin=URL after the address, and this user's rights",
		c.adminURL, said)
	if response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden {
		return broker.Denial{Err: err}
	}
	return err
}

func (c cluster) partitionsPath(topic string) string {
	return "persistent/" + c.namespace + "/" + topic + "/partitions"
}

// partitions returns 0 for a topic that does not exist, and 1 for one that is not partitioned.
func (c cluster) partitions(ctx context.Context, topic string) (int, error) {
	answer, status, err := c.call(ctx, http.MethodGet, c.partitionsPath(topic), "")
	if err != nil || status == http.StatusNotFound {
		return 0, err
	}
	var metadata struct{ Partitions int }
	if err := json.Unmarshal(answer, &metadata); err != nil {
		return 0, fmt.Errorf("%s is not Pulsar's web service (%w): name that with ?admin=URL after the address",
			c.adminURL, err)
	}
	return max(metadata.Partitions, 1), nil
}

// createTopic creates a partitioned topic. One that exists is left as it is.
func (c cluster) createTopic(ctx context.Context, topic string, partitions int) error {
	_, status, err := c.call(ctx, http.MethodPut, c.partitionsPath(topic), strconv.Itoa(partitions))
	if status == http.StatusNotFound {
		return fmt.Errorf("%s knows no namespace %s: have it created", c.adminURL, c.namespace)
	}
	return err
}

// deleteTopic deletes a partitioned topic with its subscriptions.
func (c cluster) deleteTopic(ctx context.Context, topic string) error {
	_, _, err := c.call(ctx, http.MethodDelete, c.partitionsPath(topic)+"?force=true", "")
	return err
}

// describe returns the broker's version and its deliverySettings, as far as this user may read them.
func (c cluster) describe(ctx context.Context) (version string, settings map[string]string) {
	if answer, status, _ := c.call(ctx, http.MethodGet, "brokers/version", ""); status == http.StatusOK {
		version = string(answer[:min(len(answer), maxVersionBytes)])
	}
	var all map[string]string
	answer, _, _ := c.call(ctx, http.MethodGet, "brokers/configuration/runtime", "")
	_ = json.Unmarshal(answer, &all)
	settings = map[string]string{}
	for _, name := range deliverySettings {
		if all[name] != "" {
			settings[name] = all[name]
		}
	}
	return version, settings
}
