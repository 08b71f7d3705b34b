package geofence

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/paulmach/orb"

	"github.com/tracekit/tracekit/internal/base/textfile"
)

const maxFileBytes = 64 << 20

var (
	errSwapped   = errors.New("its coordinates are swapped: GeoJSON puts the longitude first")
	errProjected = errors.New("its coordinates are projected, not degrees: " +
		"export it as WGS84 (ogr2ogr -t_srs EPSG:4326)")
	// degreesCRS matches the names of systems that are within a metre or two of WGS84.
	degreesCRS = regexp.MustCompile(`(?i)(CRS:?84|:4326|:4258|:4269|:4979)$`)
)

// object is any GeoJSON object. Its own decoding keeps a long numeric id exact.
type object struct {
	Type        string
	Features    []*object
	Geometry    *object
	Geometries  []*object
	Coordinates json.RawMessage
	ID          any
	Properties  map[string]any
	CRS         struct{ Properties struct{ Name string } }
}

// Read reads the polygons and multipolygons of a GeoJSON file. docs/twin.md says how they are named.
func Read(path string) (*Areas, error) {
	data, err := textfile.Read(path, "GeoJSON file", maxFileBytes)
	if err != nil {
		return nil, err
	}
	all, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return newAreas(path, all), nil
}

func parse(data []byte) (all []Area, err error) {
	var root object
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&root); err != nil {
		return nil, fmt.Errorf("it is not GeoJSON (%w): export the areas as a FeatureCollection", err)
	}
	if decoder.More() {
		return nil, errors.New("it holds more than one JSON value: put the features into one FeatureCollection")
	}
	if name := root.CRS.Properties.Name; name != "" && !degreesCRS.MatchString(name) {
		return nil, fmt.Errorf("it says %s, so %w", name, errProjected)
	}
	features := root.Features
	if root.Type != "FeatureCollection" {
		features = []*object{&root}
	}
	numbers := map[string]int{}
	for i, feature := range features {
		area, err := cmp.Or(feature, new(object)).area(i + 1)
		if err != nil {
			return nil, fmt.Errorf("feature %d: %w", i+1, err)
		}
		if earlier := numbers[area.ID]; earlier != 0 {
			return nil, fmt.Errorf("features %d and %d are both named %q: "+
				"give each an id of its own, or make them one MultiPolygon", earlier, i+1, area.ID)
		}
		numbers[area.ID] = i + 1
		all = append(all, area)
	}
	if len(all) == 0 {
		return nil, errors.New("it has no feature: draw some polygons")
	}
	return all, nil
}

func text(value any) string {
	if number, ok := value.(json.Number); ok {
		return strings.TrimSuffix(string(number), ".0") // as a data frame writes whole numbers
	}
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}

// property returns a property as text. It also finds Name, and NAME as shapefiles spell it.
func (o *object) property(name string) string {
	upper := strings.ToUpper(name)
	return cmp.Or(text(o.Properties[name]), text(o.Properties[upper[:1]+name[1:]]), text(o.Properties[upper]))
}

func (o *object) area(number int) (a Area, err error) {
	a.ID = cmp.Or(o.property("id"), o.property("name"), text(o.ID), fmt.Sprint("area-", number))
	if given := strings.TrimSpace(o.property("threshold")); given != "" {
		threshold, err := strconv.ParseFloat(given, 64)
		if err != nil || !(threshold >= 0 && threshold < 1e9) {
			return a, fmt.Errorf("its threshold is %q: write a number of vehicles, 0 or more", given)
		}
		a.Threshold = new(int(threshold))
	}
	if o.Type == "Feature" {
		o = o.Geometry
	}
	a.Shape, err = o.shape()
	if err == nil && len(a.Shape) == 0 {
		err = errors.New("it has no polygon: remove it")
	}
	return a, err
}

func (o *object) shape() (shape orb.MultiPolygon, err error) {
	var polygons [][][][]*float64
	switch {
	case o == nil:
	case o.Type == "GeometryCollection":
		for i := 0; err == nil && i < len(o.Geometries); i++ {
			var part orb.MultiPolygon
			part, err = o.Geometries[i].shape()
			shape = append(shape, part...)
		}
		return shape, err
	case o.Type == "MultiPolygon":
		err = json.Unmarshal(o.Coordinates, &polygons)
	case o.Type == "Polygon":
		polygons = make([][][][]*float64, 1)
		err = json.Unmarshal(o.Coordinates, &polygons[0])
	default:
		return nil, fmt.Errorf("its type is %q, and an area is a Polygon or a MultiPolygon: "+
			"remove it, or draw a buffer around it", o.Type)
	}
	if err != nil {
		return nil, fmt.Errorf("its coordinates are not those of a %s: export it again", o.Type)
	}
	for _, rings := range polygons {
		var polygon orb.Polygon
		for _, positions := range rings {
			ring, err := newRing(positions)
			if err != nil {
				return nil, err
			}
			polygon = append(polygon, ring)
		}
		if len(polygon) > 0 {
			shape = append(shape, polygon)
		}
	}
	return shape, nil
}

// newRing closes a ring that was left open, and drops heights.
func newRing(positions [][]*float64) (ring orb.Ring, err error) {
	for _, position := range positions {
		if len(position) < 2 || position[0] == nil || position[1] == nil {
			return nil, errors.New("a position lacks its longitude or latitude: export it again")
		}
		switch p := (orb.Point{*position[0], *position[1]}); {
		case within(p, 180, 90):
			ring = append(ring, p)
		case within(p, 90, 180):
			err = errSwapped // A later position may still show that they are projected.
		default:
			return nil, errProjected
		}
	}
	if len(ring) > 0 && ring[0] != ring[len(ring)-1] {
		ring = append(ring, ring[0])
	}
	if len(ring) < 4 {
		return nil, cmp.Or(err, errors.New("a ring has fewer than three corners: draw it again"))
	}
	return ring, err
}
