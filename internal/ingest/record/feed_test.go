package record

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/MobilityData/gtfs-realtime-bindings/golang/gtfs"
	"google.golang.org/protobuf/proto"

	"github.com/tracekit/tracekit/internal/ingest"
)

// The buses of this snapshot have wild clocks.
const wild = 5_000_000_000

// snapshot has three buses, of which bus n moves in every nth snapshot.
func snapshot(number int) []byte {
	feed := &gtfs.FeedMessage{Header: &gtfs.FeedHeader{GtfsRealtimeVersion: new("2.0"), Timestamp: new(uint64(noon.Unix()))}}
	for bus := 1; bus <= 3; bus++ {
		moves := number / bus
		feed.Entity = append(feed.Entity, &gtfs.FeedEntity{Id: new(fmt.Sprint(number, bus)), Vehicle: &gtfs.VehiclePosition{
			Vehicle:   &gtfs.VehicleDescriptor{Id: new(strconv.Itoa(bus))},
			Position:  &gtfs.Position{Latitude: new(53.3 + float32(moves%100)/1000), Longitude: new(float32(-6.2)), Bearing: new(float32(90))},
			Timestamp: new(uint64(noon.Unix()) + uint64(moves*bus)),
		}})
	}
	data, _ := proto.Marshal(feed)
	return data
}

// feedServer keeps its address while its answers change.
type feedServer struct {
	*httptest.Server
	handle atomic.Value
}

func (s *feedServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.handle.Load().(func(http.ResponseWriter, *http.Request))(w, r)
}

// recordAnswers records a feed until it has given each of some answers, which are snapshots' numbers or else 503.
func recordAnswers(t *testing.T, server *feedServer, dir string, answers ...int) (warnings []string) {
	ctx, stop := context.WithCancel(t.Context())
	var asked atomic.Int64
	server.handle.Store(func(w http.ResponseWriter, r *http.Request) {
		switch i := int(asked.Add(1)) - 1; {
		case r.Header.Get("X-Key") != "secret" || r.URL.Query().Get("key") != "secret":
			w.WriteHeader(http.StatusForbidden)
		case i >= len(answers):
			stop()
		case answers[i] == 503:
			w.WriteHeader(answers[i])
		default:
			_, _ = w.Write(snapshot(answers[i]))
		}
	})
	warn := func(text string) { warnings = append(warnings, text) }
	source, err := NewFeed(server.URL+"/buses?key=secret", []string{"X-Key: secret"}, time.Millisecond, warn)
	if err == nil {
		_, _, err = Run(ctx, source, dir, Options{})
	}
	if err != nil {
		t.Fatal(err)
	}
	return warnings
}

func TestAFeedGivesWhatAnImportOfItsSnapshotsDoes(t *testing.T) {
	var files []string
	for number := range 8 {
		files = append(files, filepath.Join(t.TempDir(), "snapshot.pb"))
		if err := os.WriteFile(files[number], snapshot(number), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	want, _, err := ingest.Import(t.Context(), files, filepath.Join(t.TempDir(), "out"), ingest.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if rows := want.Manifest().Messages(); rows != 8+4+3 {
		t.Errorf("the import has %d rows", rows)
	}

	dir := filepath.Join(t.TempDir(), "out")
	server := new(feedServer)
	server.Server = httptest.NewServer(server)
	defer server.Close()
	warnings := recordAnswers(t, server, dir, 0, 0, 1, 503, 503, 2, 3, 4)
	recordAnswers(t, server, dir, 4, 5, 4, 5, wild, 6, 7)
	if skipped, _ := os.ReadFile(dir + ".skipped.txt"); strings.Count(string(skipped), "its clock says 21") != 3 {
		t.Errorf("the skipped fixes are %s", skipped)
	}
	manifest, _ := os.ReadFile(filepath.Join(dir, "manifest.json"))
	if text := string(manifest); !strings.Contains(text, want.Manifest().Digest) || strings.Contains(text, "secret") {
		t.Errorf("want the digest %s, and no key, in %s", want.Manifest().Digest, text)
	}
	if len(warnings) != 2 || !strings.Contains(warnings[0], "503") || !strings.Contains(warnings[1], "resumed") {
		t.Errorf("the warnings are %q", warnings)
	}
}

func TestAFeedThatIsNoneIsNamedAtOnce(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "<html>key=%s.", r.Header.Get("X-Key"))
	}))
	defer elsewhere.Close()
	for says, handler := range map[string]http.Handler{
		"404 Not Found: check the URL": http.NotFoundHandler(),
		`starts with "<html>key=."`:    http.RedirectHandler(elsewhere.URL, http.StatusFound),
		"redirects without end":        http.RedirectHandler("/", http.StatusFound),
	} {
		server, parent := httptest.NewServer(handler), t.TempDir()
		source, _ := NewFeed(server.URL+"/?key=secret", []string{"X-Key: secret"}, time.Second, nil)
		_, _, err := Run(t.Context(), source, filepath.Join(parent, "out"), Options{})
		left, _ := os.ReadDir(parent)
		if text := fmt.Sprint(err); !strings.Contains(text, says) || strings.Contains(text, "secret") || len(left) > 0 {
			t.Errorf("got %v, want %q; it left %v", err, says, left)
		}
		server.Close()
	}
}

func TestAFeedWithoutPositionsIsWarnedOfAndLeavesNothing(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	var asked atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if asked.Add(1) > 1 {
			stop()
		}
		data, _ := proto.Marshal(&gtfs.FeedMessage{Header: &gtfs.FeedHeader{GtfsRealtimeVersion: new("2.0")}})
		zipped := gzip.NewWriter(w) // Some servers send this without saying so.
		_, _ = zipped.Write(data)
		_ = zipped.Close()
	}))
	defer server.Close()
	var warning string
	source, _ := NewFeed(server.URL, nil, time.Millisecond, func(text string) { warning = text })
	parent := t.TempDir()
	_, _, err := Run(ctx, source, filepath.Join(parent, "out"), Options{})
	left, _ := os.ReadDir(parent)
	if !errors.Is(err, ingest.ErrNoFixes) || !strings.Contains(warning, "VehiclePositions") || len(left) > 0 {
		t.Errorf("got %v after the warning %q; it left %v", err, warning, left)
	}
}
