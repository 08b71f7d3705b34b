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
)

// call returns the body of a success, or the status of a missing or conflicting thing. Any other answer is an error.
func (c cluster) call(ctx context.Context, method, path, body string) (answer []byte, status int, err error) {
	ctx, cancel := context.WithTimeout(ctx, adminTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, c.admin+"/admin/v2/"+path, strings.NewReader(body))
	if err != nil {
		return nil, 0, err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.endpoint.User == tokenUser {
		request.Header.Set("Authorization", "Bearer "+c.endpoint.Password)
	} else if c.endpoint.User != "" {
		request.SetBasicAuth(c.endpoint.User, c.endpoint.Password)
	}
	response, err := (&http.Client{Transport: &http.Transport{TLSClientConfig: c.endpoint.TLS, DisableKeepAlives: true}}).Do(request)
	if err != nil {
		return nil, 0, fmt.Errorf("Pulsar's web service does not answer at %s (%w): name it with ?admin=URL after the address", c.admin, errors.Unwrap(err)) //nolint:staticcheck // a name
	}
	defer response.Body.Close()
	answer, err = io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
	status = response.StatusCode
	if status < 300 || status == http.StatusNotFound || status == http.StatusConflict {
		return answer, status, err
	}
	said := response.Status
	var explanation struct{ Reason string }
	if json.Unmarshal(answer, &explanation) == nil && explanation.Reason != "" {
		said += fmt.Sprintf(" (%.200q)", explanation.Reason)
	}
	err = fmt.Errorf("the web service at %s says %s: check ?admin=URL after the address, and this user's rights", c.admin, said)
	if status == http.StatusUnauthorized || status == http.StatusForbidden {
		err = broker.Denial{Err: err}
	}
	return answer, status, err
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
		return 0, fmt.Errorf("%s is not Pulsar's web service (%w): name that with ?admin=URL after the address", c.admin, err)
	}
	return max(metadata.Partitions, 1), nil
}

// createTopic makes a partitioned topic. One that exists is left as it is.
func (c cluster) createTopic(ctx context.Context, topic string, partitions int) error {
	_, status, err := c.call(ctx, http.MethodPut, c.partitionsPath(topic), strconv.Itoa(partitions))
	if status == http.StatusNotFound {
		return fmt.Errorf("%s knows no namespace %s: have it created", c.admin, c.namespace)
	}
	return err
}

// deleteTopic removes a partitioned topic with its subscriptions.
func (c cluster) deleteTopic(ctx context.Context, topic string) error {
	_, _, err := c.call(ctx, http.MethodDelete, c.partitionsPath(topic)+"?force=true", "")
	return err
}

// describe returns the broker's version and the settings that bear on delivery, as far as this user may read them.
func (c cluster) describe(ctx context.Context) (version string, settings map[string]string) {
	if answer, status, _ := c.call(ctx, http.MethodGet, "brokers/version", ""); status == http.StatusOK {
		version = string(answer[:min(len(answer), 40)])
	}
	var all map[string]string
	answer, _, _ := c.call(ctx, http.MethodGet, "brokers/configuration/runtime", "")
	_ = json.Unmarshal(answer, &all)
	settings = map[string]string{}
	for _, name := range []string{"brokerDeduplicationEnabled", "managedLedgerDefaultEnsembleSize", "managedLedgerDefaultWriteQuorum", "managedLedgerDefaultAckQuorum"} {
		if all[name] != "" {
			settings[name] = all[name]
		}
	}
	return version, settings
}
