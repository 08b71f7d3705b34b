//go:build unix

package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// browser is the address of testdata/watch_page.py, which holds one Chromium.
type browser string

func startBrowser(t *testing.T) browser {
	need(t, "chromium", python.program)
	p := python.start(t, filepath.Join("testdata", "watch_page.py"))
	t.Cleanup(func() {
		// Only the script gets the signal, so that it can close Chromium and remove its profile.
		_ = p.cmd.Process.Signal(os.Interrupt)
		p.exits(t, 0)
	})
	eventually(t, "the browser runs", func() bool {
		select {
		case <-p.done:
			t.Fatal("the browser has ended")
		default:
		}
		return pageAddress.MatchString(p.stdout.String())
	})
	return browser(pageAddress.FindString(p.stdout.String()))
}

// tab is a test's one open page.
type tab struct {
	t       *testing.T
	browser browser
}

// mark is something on the page: its centre and size in pixels, and its colour.
type mark struct {
	X, Y, Width, Height float64
	Fill                string
}

func (m mark) holds(other mark) bool {
	return 2*max(m.X-other.X, other.X-m.X) < m.Width && 2*max(m.Y-other.Y, other.Y-m.Y) < m.Height
}

type pageView struct {
	State, Banner, Text, Details string
	Labels, Alerts               []string
	Probes, Sensors, Areas       map[string]mark
	Map, Roads                   mark
	// Dimmed counts those of the map, the lists and the figures that are.
	Dimmed, Images int
	Overflows      bool
}

// open opens a page, which may load nothing from elsewhere and raise no error until the test ends.
func (b browser) open(t *testing.T, url string, phone bool) tab {
	page := tab{t, b}
	page.do("open", url, phone)
	t.Cleanup(func() {
		log := decode[struct{ Requests, Errors []string }](t, page.do("close"))
		for _, request := range log.Requests {
			if !strings.HasPrefix(request, url) {
				t.Errorf("the page loads %s", request)
			}
		}
		if len(log.Errors) > 0 {
			t.Errorf("the page has the errors %q", log.Errors)
		}
	})
	return page
}

// do calls a method of the script's Tab.
func (p tab) do(action string, args ...any) string {
	p.t.Helper()
	call := must(json.Marshal(map[string]any{"tab": p.t.Name(), "action": action, "args": args}))
	ctx := context.WithoutCancel(p.t.Context()) // Cleanup calls it too.
	request := must(http.NewRequestWithContext(ctx, http.MethodPost, string(p.browser), bytes.NewReader(call)))
	response, err := http.DefaultClient.Do(request)
	check(p.t, err)
	defer response.Body.Close()
	answer := string(must(io.ReadAll(response.Body)))
	if response.StatusCode != http.StatusOK {
		p.t.Fatalf("%s: %s", action, answer)
	}
	return answer
}

// until returns the first view of which something holds.
func (p tab) until(what string, holds func(pageView) bool) pageView {
	p.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(100 * time.Millisecond) {
		view := decode[pageView](p.t, p.do("look"))
		if view.Images > 0 || view.Overflows {
			p.t.Fatalf("the page has an image, or is wider than the window:\n%s", view.Text)
		}
		if holds(view) {
			return view
		}
		if time.Now().After(deadline) {
			p.t.Fatalf("gave up waiting until %s; the page says:\n%s", what, view.Text)
		}
	}
}

// says waits for a state whose banner matches a pattern.
func (p tab) says(state, pattern string) pageView {
	p.t.Helper()
	view := p.until("it is "+state+" and says "+pattern, func(v pageView) bool {
		return v.State == state && regexp.MustCompile(pattern).MatchString(v.Banner)
	})
	p.judge(view)
	return view
}

// judge checks that a view is dimmed, and says that it is not live, unless its state is live.
func (p tab) judge(view pageView) {
	p.t.Helper()
	dimmed, opening := 3, "Not live"
	if view.State == "live" {
		dimmed, opening = 0, "Live"
	}
	if view.Dimmed != dimmed || !strings.HasPrefix(view.Banner, opening) {
		p.t.Errorf("%s: %d parts are dimmed, and it says %q", view.State, view.Dimmed, view.Banner)
	}
	p.picture(view.State)
}

// picture saves screenshots in the folder $TRACEKIT_PICTURES, if that is set.
func (p tab) picture(name string) {
	if dir := os.Getenv("TRACEKIT_PICTURES"); dir != "" {
		p.do("picture", filepath.Join(dir, filepath.Base(p.t.Name())+"-"+name))
	}
}
