package remote

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/fixture"
)

// server serves a pack, and a dataset's folder under /folder/.
type server struct {
	*httptest.Server
	pack               atomic.Pointer[[]byte]
	served             atomic.Int64
	cutAfter           atomic.Int64 // bytes of each answer; 0 for never
	noRanges, refusing atomic.Bool
}

type countingWriter struct {
	http.ResponseWriter
	server  *server
	written int64
}

func (w *countingWriter) Write(p []byte) (int, error) {
	limit := w.server.cutAfter.Load()
	if limit > 0 && w.written+int64(len(p)) > limit {
		p = p[:limit-w.written]
		defer panic(http.ErrAbortHandler)
		defer w.ResponseWriter.(http.Flusher).Flush()
	}
	w.written += int64(len(p))
	w.server.served.Add(int64(len(p)))
	return w.ResponseWriter.Write(p)
}

func (s *server) publish(t *testing.T, d *datasets.Dataset) []byte {
	var pack bytes.Buffer
	if err := d.Pack(t.Context(), &pack, datasets.PackOptions{}); err != nil {
		t.Fatal(err)
	}
	s.pack.Store(new(pack.Bytes()))
	return pack.Bytes()
}

func serve(t *testing.T) (s *server, digest string, size int64) {
	t.Setenv("TRACEKIT_CACHE", t.TempDir())
	d, s := fixture.Dataset(t, 2400), new(server)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w = &countingWriter{ResponseWriter: w, server: s}
		if s.noRanges.Load() {
			r.Header.Del("Range")
		}
		switch pack := *s.pack.Load(); {
		case s.refusing.Load():
			w.WriteHeader(http.StatusForbidden)
		case strings.HasPrefix(r.URL.Path, "/folder"):
			http.StripPrefix("/folder", http.FileServer(http.Dir(d.Path()))).ServeHTTP(w, r)
		default:
			w.Header().Set("ETag", fmt.Sprintf(`"%d"`, len(pack)))
			http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(pack))
		}
	}))
	t.Cleanup(s.Close)
	return s, d.Manifest().Digest, int64(len(s.publish(t, d)))
}

func digestAt(t *testing.T, url string, options Options) string {
	t.Helper()
	options.Progress, options.Warn = func(int64, int64) {}, func(string) {}
	d, err := Open(t.Context(), url, options)
	if err != nil {
		return err.Error()
	}
	defer d.Close()
	return d.Manifest().Digest
}

func TestDownloadOnceAndNoticeAChange(t *testing.T) {
	s, digest, size := serve(t)
	for _, path := range []string{"/road.zip", "/download?id=7", "/folder/", "/folder", "/folder/manifest.json"} {
		first := digestAt(t, s.URL+path, Options{})
		s.served.Store(0)
		if again := digestAt(t, s.URL+path, Options{}); first != digest || again != digest || s.served.Load() > size/4 {
			t.Errorf("%s: got %s, then %s for %d more bytes", path, first, again, s.served.Load())
		}
	}
	newer := fixture.Dataset(t, 10)
	s.publish(t, newer)
	if got := digestAt(t, s.URL+"/road.zip", Options{}); got != newer.Manifest().Digest {
		t.Errorf("after a change: %s", got)
	}
	s.Close()
	if got := digestAt(t, s.URL+"/road.zip", Options{}); got != newer.Manifest().Digest {
		t.Errorf("with no server: %s", got)
	}
}

func TestCutConnectionsAreResumed(t *testing.T) {
	s, digest, size := serve(t)
	s.cutAfter.Store(size/7 + 1)
	if got := digestAt(t, s.URL+"/road.zip", Options{}); got != digest || s.served.Load() > size+100 {
		t.Errorf("got %s for %d bytes of %d", got, s.served.Load(), size)
	}
	s.noRanges.Store(true)
	if got := digestAt(t, s.URL+"/other.zip", Options{}); !strings.Contains(got, "the same command carries on") {
		t.Errorf("a server that always starts over gives %s", got)
	}
	s.noRanges.Store(false)
	s.served.Store(0)
	if got := digestAt(t, s.URL+"/other.zip", Options{}); got != digest || s.served.Load() > size*9/10 {
		t.Errorf("the next command got %s for %d bytes of %d", got, s.served.Load(), size)
	}
}

func TestManifestOnly(t *testing.T) {
	s, digest, size := serve(t)
	for _, path := range []string{"/road.zip", "/folder/"} {
		s.served.Store(0)
		if got := digestAt(t, s.URL+path, Options{ManifestOnly: true}); got != digest || s.served.Load() > size/4 {
			t.Errorf("%s: got %s for %d bytes of %d", path, got, s.served.Load(), size)
		}
	}
	s.noRanges.Store(true)
	if got := digestAt(t, s.URL+"/road.zip", Options{ManifestOnly: true}); got != digest {
		t.Errorf("without ranges: %s", got)
	}
}

func TestDamageAndRefusalsAreNamedWithoutSecrets(t *testing.T) {
	s, _, _ := serve(t)
	(*s.pack.Load())[500] ^= 1
	got := digestAt(t, s.URL+"/road.zip?signature=hunter2", Options{})
	if !strings.Contains(got, "/road.zip: loops/part-00000.parquet is damaged") {
		t.Errorf("got %s", got)
	}
	s.refusing.Store(true)
	got = digestAt(t, strings.Replace(s.URL, "://", "://me:hunter2@", 1)+"/road.zip?signature=hunter2", Options{})
	if !strings.Contains(got, "403") || strings.Contains(got, "hunter2") {
		t.Errorf("got %s", got)
	}
}

func TestCleanedCacheHealsAndVerifyAsksTheServer(t *testing.T) {
	s, digest, size := serve(t)
	digestAt(t, s.URL+"/folder/", Options{})
	parts, _ := filepath.Glob(filepath.Join(os.Getenv("TRACEKIT_CACHE"), "*", copyPrefix+"*", "tolls", "*.parquet"))
	if err := os.Remove(parts[0]); err != nil {
		t.Fatal(err)
	}
	for _, options := range []Options{{}, {Unverified: true}} {
		s.served.Store(0)
		if got := digestAt(t, s.URL+"/folder/", options); got != digest || s.served.Load() < size/2 {
			t.Errorf("%+v: got %s for %d bytes", options, got, s.served.Load())
		}
	}
}

func TestRedirectCarriesNoSecret(t *testing.T) {
	s, digest, _ := serve(t)
	var hop *httptest.Server
	hop = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		target := hop.URL + "/next"
		if r.URL.Path == "/next" {
			target = s.URL + "/road.zip"
		}
		if r.Referer() != "" {
			t.Errorf("the next server was told of %s", r.Referer())
		}
		http.Redirect(w, r, target, http.StatusFound)
	}))
	defer hop.Close()
	if got := digestAt(t, hop.URL+"/road.zip?signature=hunter2", Options{}); got != digest {
		t.Errorf("got %s", got)
	}
}
