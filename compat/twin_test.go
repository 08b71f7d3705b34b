//go:build unix

package compat

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"mime"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
)

var (
	pageAddress = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)
	routes      = []string{
		"/", "/api/layout", "/api/status", "/api/state", "/api/aggregates?by=area", "/api/aggregates?by=type",
		"/api/aggregates?by=vehicle_type", "/api/aggregates?by=source", "/api/aggregates?by=camera",
		"/api/aggregates?by=nothing",
	}
)

// observeTwin has a twin read a whole replay, and gives its routes, its summary and what it publishes.
func observeTwin(s *sandbox, line string) []string {
	sent := decode[struct{ Sent int }](s.t, s.run("replay dataset --to $BROKER --rate max --json")).Sent
	url, stop := startTwin(s, line)
	s.await("the twin has read all and raised an alert", func() bool {
		_, body := get(s, url+"/api/status")
		status := decode[struct{ Messages, Alerts int }](s.t, body)
		return status.Messages >= sent && status.Alerts > 0
	})
	var facts []string
	for _, route := range routes {
		answer, body := get(s, url+route)
		facts = append(facts, "GET "+route+" answers "+answer)
		if strings.HasSuffix(answer, "/json") {
			facts = append(facts, keysOf(s.t, "GET "+route, body)...)
		}
	}
	facts = append(facts, keysOf(s.t, "summary", stop())...)

	var crossings []string
	for _, record := range s.broker().committed("geofence_events", "twin_alerts") {
		facts = append(facts, keysOf(s.t, record.Topic, record.Value)...)
		// A crossing depends on one vehicle's fixes alone, and consumers drop repeats by its id.
		event := decode[map[string]any](s.t, record.Value)
		if record.Topic == "geofence_events" && event["reason"] == nil {
			crossings = append(crossings, fmt.Sprintln(
				string(record.Key), event["id"], event["time"], event["type"], event["vehicle_id"], event["area"]))
		}
	}
	slices.Sort(crossings)
	facts = append(facts, "the crossings are "+describeLines([]byte(strings.Join(crossings, ""))))
	score := s.run("score dataset $BROKER --geofences areas.geojson --timeout 10s --json")
	facts = append(facts, keysOf(s.t, "score", score)...)
	slices.Sort(facts)
	return slices.Compact(facts)
}

// startTwin returns the address of a twin's page, and a function that ends the twin and returns what it printed.
func startTwin(s *sandbox, line string) (url string, stop func() []byte) {
	var stdout bytes.Buffer
	cmd := s.command(line)
	cmd.Stdout = &stdout
	pipe, err := cmd.StderrPipe()
	check(s.t, err)
	check(s.t, cmd.Start())
	stderr := bufio.NewReader(pipe)
	var said string
	for !pageAddress.MatchString(said) {
		text, err := stderr.ReadString('\n')
		said += text
		if err != nil {
			s.t.Fatalf("the twin gave no address: %v\n%s", cmd.Wait(), said)
		}
	}
	return pageAddress.FindString(said), func() []byte {
		check(s.t, cmd.Process.Signal(os.Interrupt))
		rest, err := io.ReadAll(stderr)
		check(s.t, err)
		err = cmd.Wait()
		if err != nil {
			s.t.Fatalf("the twin failed: %v\n%s%s", err, said, rest)
		}
		return stdout.Bytes()
	}
}

// get returns a status and a media type, such as "200 text/html", and the body.
func get(s *sandbox, url string) (answer string, body []byte) {
	request, err := http.NewRequestWithContext(s.ctx, http.MethodGet, url, nil)
	check(s.t, err)
	response, err := http.DefaultClient.Do(request)
	check(s.t, err)
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	check(s.t, err)
	mediaType, _, err := mime.ParseMediaType(response.Header.Get("Content-Type"))
	check(s.t, err)
	return fmt.Sprintf("%d %s", response.StatusCode, mediaType), body
}
