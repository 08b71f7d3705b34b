package monitor

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/tracekit/tracekit/internal/base/loopback"
	"github.com/tracekit/tracekit/replay"
)

const (
	maxRateBytes = 64 << 10
	readTimeout  = 10 * time.Second
)

// Config says where to serve a monitor.
type Config struct {
	// Address is HOST:PORT. Without a host it is on loopback.
	Address string
	// Steering is nil for a command that cannot be steered.
	Steering *Steering
	// Token, if set, is needed for steering. Off loopback there is no steering without one.
	Token string
}

// Server serves a monitor.
type Server struct {
	monitor *Monitor
	config  Config
	address *net.TCPAddr
	http    *http.Server
	scrapes scrapes
}

// Serve returns once the server listens.
func (m *Monitor) Serve(ctx context.Context, c Config) (*Server, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", loopback.Complete(c.Address))
	if err != nil {
		return nil, fmt.Errorf("cannot serve at %s (%w): choose another address with --listen", c.Address, err)
	}
	s := &Server{monitor: m, config: c, address: listener.Addr().(*net.TCPAddr)}
	s.scrapes.final = make(chan struct{})
	s.http = &http.Server{Handler: s.routes(), ReadHeaderTimeout: readTimeout, IdleTimeout: 5 * time.Minute}
	go func() { _ = s.http.Serve(listener) }() // It ends only with Close.
	return s, nil
}

// URL returns where the server is.
func (s *Server) URL() string { return "http://" + s.address.String() }

// CanSteer reports whether anybody could use the routes that steer.
func (s *Server) CanSteer() bool { return s.config.Token != "" || s.address.IP.IsLoopback() }

// Close marks the command as finished. If a Prometheus has been scraping, it then tells note, and waits for one
// more scrape, or until ctx ends.
func (s *Server) Close(ctx context.Context, note func(string)) {
	s.monitor.finish()
	if s.config.Steering != nil {
		close(s.config.Steering.ended)
	}
	s.scrapes.awaitFinal(ctx, note)
	// The last answers may still be on their way.
	leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if s.http.Shutdown(leaving) != nil {
		_ = s.http.Close()
	}
}

func (s *Server) status() Status {
	status := s.monitor.status()
	if s.config.Steering == nil {
		return status
	}
	isPaused, rate := s.config.Steering.state()
	status.Rate = rate.String()
	if isPaused && status.State == running {
		status.State = paused
	}
	return status
}

func (s *Server) routes() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector{s.status}, collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", s.scrapes.watch(promhttp.HandlerFor(registry, promhttp.HandlerOpts{})))
	mux.HandleFunc("GET /status", s.writeStatus)
	mux.Handle("GET /{$}", http.RedirectHandler("status", http.StatusFound))
	mux.Handle("POST /pause", s.guard(s.pause(true)))
	mux.Handle("POST /resume", s.guard(s.pause(false)))
	mux.Handle("POST /rate", s.guard(s.setRate))
	return http.NewCrossOriginProtection().Handler(mux)
}

func (s *Server) writeStatus(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(s.status()) // It fails only when the client has gone.
}

// guard lets through only those who may steer.
func (s *Server) guard(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		token := s.config.Token
		switch {
		case s.config.Steering == nil:
			http.Error(w, "only a replay can be steered", http.StatusNotFound)
		case token != "" && !hasToken(r, token):
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "steering needs the header Authorization: Bearer TOKEN", http.StatusUnauthorized)
		// A page can have its own host's name lead to loopback, and the browser then takes us for its origin.
		case token == "" && (!s.CanSteer() || !namesLoopback(r.Host)):
			http.Error(w, "steering from elsewhere than localhost needs a token: "+
				"start the replay with --listen-token-file or $TRACEKIT_LISTEN_TOKEN", http.StatusForbidden)
		default:
			next(w, r)
		}
	}
}

func hasToken(r *http.Request, token string) bool {
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare([]byte(given), []byte(token)) == 1
}

func namesLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return strings.EqualFold(name, "localhost") || net.ParseIP(name).IsLoopback()
}

func (s *Server) pause(pause bool) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.answer(w, r, s.config.Steering.setPaused(r.Context(), func(bool) bool { return pause }))
	}
}

func (s *Server) setRate(w http.ResponseWriter, r *http.Request) {
	var rate replay.Rate
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRateBytes))
	if err == nil {
		rate, err = replay.ParseRate(string(body))
	}
	if err != nil {
		http.Error(w, fmt.Sprintf("the body must be a rate, as in curl -d 60x: %.400v", err), http.StatusBadRequest)
		return
	}
	s.answer(w, r, s.config.Steering.setRate(r.Context(), rate))
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request, refusal error) {
	if refusal != nil {
		http.Error(w, refusal.Error(), http.StatusConflict)
		return
	}
	s.writeStatus(w, r)
}
