package ingest

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/tracekit/tracekit/internal/base/textfile"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/schema"
)

// gpxReader makes a row of each point of a track. Every element with text in the point becomes a column.
type gpxReader struct {
	text    *textfile.Reader
	decoder *xml.Decoder
	row     *row
	// path has the open elements, and content the text of the innermost.
	path    []string
	content []byte
	track   string
	inPoint bool
	// others counts waypoints and the points of routes, which are plans and no recordings.
	others int
}

func (im *importer) gpxFormat(f *file, text *textfile.Reader) *format {
	rows := func(yield func(*row, error) bool) {
		g := &gpxReader{text: text, decoder: text.XML(), row: &row{columns: im.columns}}
		for {
			err := g.nextPoint()
			if errors.Is(err, io.EOF) {
				break
			}
			if ele := im.columns.find("ele"); ele >= 0 {
				im.columns.all[ele].usual = schema.Double
			}
			if !yield(g.row, err) || err != nil {
				return
			}
		}
		if g.others > 0 {
			im.options.Note(fmt.Sprintf("only tracks are imported, which leaves out %s of routes or waypoints",
				words.Count(g.others, "point")))
		}
	}
	defaults := roles{"time", FileID, "lat", "lon"}
	if f.source == os.Stdin {
		defaults.id = ""
	}
	return &format{name: "GPX", unit: "line", open: true, defaults: defaults, rows: rows}
}

func (g *gpxReader) nextPoint() error {
	for {
		g.text.NextItem()
		token, err := g.decoder.Token()
		if err != nil {
			return explainXML(err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			if err := g.open(token); err != nil {
				return err
			}
		case xml.CharData:
			if len(g.content) > textfile.MaxItemBytes {
				return textfile.ErrLongItem
			}
			g.content = append(g.content, token...)
		case xml.EndElement:
			if g.close() {
				return nil
			}
		}
	}
}

func explainXML(err error) error {
	syntax, isSyntax := errors.AsType[*xml.SyntaxError](err)
	switch {
	case !isSyntax:
		return err
	case strings.Contains(syntax.Msg, "UTF-8"):
		return fmt.Errorf("line %d %w", syntax.Line, errEncoding)
	}
	return fmt.Errorf("line %d is not sound XML (%s): correct it, or get the file again", syntax.Line, syntax.Msg)
}

func (g *gpxReader) open(element xml.StartElement) error {
	name := element.Name.Local
	if len(g.path) == 0 && name != "gpx" {
		return fmt.Errorf("it is XML with the root %s, and the only XML that import reads is GPX: "+
			"for SUMO's trajectories use tracekit capture --from, and convert any other to CSV", name)
	}
	g.path = append(g.path, name)
	g.content = g.content[:0]
	switch name {
	case "trk":
		g.track = ""
	case "wpt", "rtept":
		g.others++
	case "trkpt":
		line, _ := g.decoder.InputPos()
		g.inPoint = true
		g.row.start(line, "")
		g.row.set("lat", cell{textfile.Attribute(element, "lat"), untyped})
		g.row.set("lon", cell{textfile.Attribute(element, "lon"), untyped})
	}
	return nil
}

// close reports whether the element that ends is a point.
func (g *gpxReader) close() bool {
	name := g.path[len(g.path)-1]
	g.path = g.path[:len(g.path)-1]
	content := strings.TrimSpace(string(g.content))
	g.content = g.content[:0]
	switch {
	case name == "trkpt":
		if g.track != "" {
			g.row.set("track", cell{g.track, quoted})
		}
		g.inPoint = false
		return true
	case g.inPoint && content != "":
		g.row.set(name, cell{content, untyped})
	case name == "name" && g.path[len(g.path)-1] == "trk":
		g.track = content
	}
	return false
}
