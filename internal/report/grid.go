package report

import (
	"image"
	"time"

	template "github.com/DataDog/datadog-agent/pkg/template/html"
)

// grid has the traffic in each cell of a diagram. Its columns are times, and its rows run from the bottom up.
type grid struct {
	rows, columns int
	columnWidth   time.Duration
	cells         []traffic
}

// newGrid returns the grid for a route of some metres. A column is a whole number of frames.
func newGrid(metres float64, period, span time.Duration) grid {
	const mostRows, mostColumns, leastRowMetres = 100, 120, 20
	g := grid{rows: int(min(max(metres/leastRowMetres, 1), mostRows))}
	frames := max(int(span/period), 1)
	framesInColumn := (frames + mostColumns - 1) / mostColumns
	g.columnWidth = time.Duration(framesInColumn) * period
	g.columns = (frames + framesInColumn - 1) / framesInColumn
	g.cells = make([]traffic, g.rows*g.columns)
	return g
}

func (g *grid) cell(row, column int) *traffic { return &g.cells[row*g.columns+column] }

// add takes a vehicle at some share of the route's length.
func (g *grid) add(share float64, since time.Duration, kmh float64) {
	row := min(int(share*float64(g.rows)), g.rows-1)
	column := min(int((since-1)/g.columnWidth), g.columns-1)
	g.cell(row, column).add(kmh)
}

// worst returns the column with the most slow vehicles, and the middle of those as a share of the route's length.
func (g *grid) worst() (column int, share float64, ok bool) {
	most := 0.0
	for c := range g.columns {
		var slow, moment float64
		for row := range g.rows {
			slow += g.cell(row, c).slow
			moment += g.cell(row, c).slow * (float64(row) + 0.5)
		}
		if slow > most {
			most, column = slow, c
			share = moment / slow / float64(g.rows)
		}
	}
	return column, share, most > 0
}

// image has a pixel for each cell, which is clear where there was no vehicle.
func (g *grid) image(scale speedScale) (template.URL, error) {
	picture := image.NewNRGBA(image.Rect(0, 0, g.columns, g.rows))
	for row := range g.rows {
		for column := range g.columns {
			if c := g.cell(row, column); c.samples > 0 {
				picture.SetNRGBA(column, g.rows-1-row, scale.colour(c.meanSpeed()))
			}
		}
	}
	return dataURL(picture)
}
