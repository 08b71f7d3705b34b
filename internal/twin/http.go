package twin

import (
	"context"
	"crypto/rand"
	"embed"
	"encoding/json"
	"io/fs"
	"net/http"
	"time"

	"github.com/tracekit/tracekit/internal/wire"
	"github.com/tracekit/tracekit/schema"
)

//go:embed page
var pageFiles embed.FS

// handler serves the page and its JSON. Its checks of the broker end with ctx.
func (r *runner) handler(ctx context.Context) http.Handler {
	t, c := r.twin, r.config
	layout := newLayout(rand.Text(), c)
	check := &brokerCheck{broker: c.Broker.Plain(), topic: c.Prefix + wire.Topics[schema.Probes]}
	page, _ := fs.Sub(pageFiles, "page")
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(page))
	mux.HandleFunc("GET /api/layout", func(w http.ResponseWriter, _ *http.Request) { reply(w, layout) })
	mux.HandleFunc("GET /api/status", func(w http.ResponseWriter, _ *http.Request) { reply(w, t.Status()) })
	mux.HandleFunc("GET /api/state", func(w http.ResponseWriter, _ *http.Request) { reply(w, t.pageState(time.Now())) })
	mux.HandleFunc("GET /api/feed", func(w http.ResponseWriter, _ *http.Request) {
		f := r.feed(ctx, check)
		f.Run = layout.Run
		reply(w, f)
	})
	mux.HandleFunc("GET /api/aggregates", func(w http.ResponseWriter, r *http.Request) {
		if groups, err := t.Aggregate(r.URL.Query().Get("by")); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		} else {
			reply(w, groups)
		}
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'self'; img-src data:")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		mux.ServeHTTP(w, r)
	})
}

// feed judges the feed, and has the broker checked if no message comes.
func (r *runner) feed(ctx context.Context, check *brokerCheck) feed {
	o := obstacles{blocked: r.output.blocked()}
	o.brokerAsked, o.brokerErr = check.latest()
	f := r.twin.feed(time.Now(), o)
	if f.Quiet >= checkEvery.Seconds() || f.State == feedWaiting || f.State == feedBrokerGone {
		check.refresh(ctx)
	}
	return f
}

func reply(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // It fails only when the client has gone.
}
