package twin

import (
	"embed"
	"encoding/json"
	"io/fs"
	"net/http"

	"github.com/tracekit/tracekit/internal/twin/geofence"
	"github.com/tracekit/tracekit/schema"
)

//go:embed page
var pageFiles embed.FS

type placedSensor struct {
	Kind string `json:"kind"`
	ID   string `json:"id"`
	schema.Position
}

// Handler serves the page and its JSON. The manifest, which may be nil, says where the sensors stand.
func (t *Twin) Handler(m *schema.Manifest) http.Handler {
	layout := struct {
		Areas   []geofence.Area `json:"areas"`
		Sensors []placedSensor  `json:"sensors"`
		Bounds  *schema.Bounds  `json:"bounds,omitempty"`
	}{Areas: append([]geofence.Area{}, t.settings.Areas.All...), Sensors: []placedSensor{}}
	if m != nil {
		layout.Bounds = m.Bounds
		for table, kind := range sensorKinds {
			if d := m.Descriptor(schema.Table(table)); d != nil {
				for _, sensor := range d.Sensors {
					layout.Sensors = append(layout.Sensors, placedSensor{kind, sensor.ID, sensor.At})
				}
			}
		}
	}
	page, _ := fs.Sub(pageFiles, "page")
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(page))
	mux.HandleFunc("GET /api/layout", func(w http.ResponseWriter, _ *http.Request) { reply(w, layout) })
	mux.HandleFunc("GET /api/status", func(w http.ResponseWriter, _ *http.Request) { reply(w, t.Status()) })
	mux.HandleFunc("GET /api/state", func(w http.ResponseWriter, _ *http.Request) { reply(w, t.pageState()) })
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
		mux.ServeHTTP(w, r)
	})
}

func reply(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // It fails only when the client has gone.
}
