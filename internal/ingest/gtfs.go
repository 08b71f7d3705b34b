package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/MobilityData/gtfs-realtime-bindings/golang/gtfs"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tracekit/tracekit/internal/base/bounded"
	"github.com/tracekit/tracekit/schema"
)

// maxFeedBytes bounds one snapshot. A whole country's vehicles take a few megabytes.
const maxFeedBytes = 128 << 20

// rememberedFixes is more than one, since the caches in front of a feed can give its snapshots out of order.
const rememberedFixes = 4

var (
	// A snapshot starts with its header, and that with the version.
	binaryFeed = regexp.MustCompile(`^\n(?s:.)\n[\x01-\x05]\d`)
	textFeed   = regexp.MustCompile(`^(\s*#.*\n)*\s*header:?\s*\{\s*gtfs_realtime_version`)
)

func isBinaryFeed(start []byte) bool { return binaryFeed.Match(start) }
func isTextFeed(start []byte) bool   { return textFeed.Match(start) }

// feedField is a column, and the field of a VehiclePosition that it comes from, perhaps within one of its parts.
type feedField struct{ column, part, field protoreflect.Name }

var feedFields = []feedField{
	{"vehicle_id", "vehicle", "id"},
	{"vehicle_label", "vehicle", "label"},
	{"license_plate", "vehicle", ""},
	{"latitude", "position", ""},
	{"longitude", "position", ""},
	{"bearing", "position", ""},
	{"odometer", "position", ""},
	{"speed", "position", ""},
	{"trip_id", "trip", ""},
	{"route_id", "trip", ""},
	{"direction_id", "trip", ""},
	{"start_time", "trip", ""},
	{"start_date", "trip", ""},
	{"schedule_relationship", "trip", ""},
	{"current_stop_sequence", "", ""},
	{"stop_id", "", ""},
	{"current_status", "", ""},
	{"congestion_level", "", ""},
	{"occupancy_status", "", ""},
	{"occupancy_percentage", "", ""},
	{"timestamp", "", ""},
}

var feedRoles = roles{"timestamp", "vehicle_id", "latitude", "longitude"}

func (im *importer) feedFormat(source io.Reader, isText bool) *format {
	rows := func(yield func(*row, error) bool) {
		feed, err := readFeed(source, isText)
		if err != nil {
			yield(nil, err)
			return
		}
		r := &row{columns: im.columns}
		for i, entity := range feed.GetEntity() {
			if !isFix(entity) {
				im.options.Note("only the positions of vehicles are imported from GTFS-Realtime")
				continue
			}
			r.start(i+1, "")
			im.setFix(r, entity, feed.GetHeader())
			if im.isRepeatedFix(r) {
				im.summary.RepeatedFixes++
				continue
			}
			r.set("entity_id", cell{entity.GetId(), quoted})
			if !yield(r, nil) {
				return
			}
		}
	}
	return &format{name: "GTFS-Realtime", unit: "entity", defaults: feedRoles, rows: rows}
}

func isFix(entity *gtfs.FeedEntity) bool { return entity.GetVehicle() != nil && !entity.GetIsDeleted() }

func readFeed(source io.Reader, isText bool) (*gtfs.FeedMessage, error) {
	data, err := bounded.ReadAll(source, maxFeedBytes)
	if err != nil {
		return nil, err
	}
	// Real feeds leave out required fields, and have extensions of their own.
	unmarshal := proto.UnmarshalOptions{AllowPartial: true, DiscardUnknown: true}.Unmarshal
	if isText && !utf8.Valid(data) {
		return nil, fmt.Errorf("it %w", errEncoding)
	}
	if isText {
		unmarshal = prototext.UnmarshalOptions{AllowPartial: true, DiscardUnknown: true}.Unmarshal
	}
	feed := new(gtfs.FeedMessage)
	err = unmarshal(data, feed)
	if err == nil && feed.GetHeader() == nil {
		err = errors.New("no header")
	}
	if err != nil {
		return nil, fmt.Errorf("it is no whole snapshot of GTFS-Realtime (%w): get it again, or leave it out", err)
	}
	return feed, nil
}

// setFix fills in what the standard lets a feed leave out: the fix's time, and the vehicle's id.
func (im *importer) setFix(r *row, entity *gtfs.FeedEntity, header *gtfs.FeedHeader) {
	fix := entity.GetVehicle()
	if fix.GetTimestamp() == 0 {
		fix.Timestamp = header.Timestamp
		im.options.Note("a fix without a time of its own has that of its snapshot")
	}
	if fix.GetVehicle().GetId() == "" {
		fix.Vehicle = cmp.Or(fix.Vehicle, new(gtfs.VehicleDescriptor))
		fix.Vehicle.Id = entity.Id
		im.options.Note("a vehicle without an id has that of its entity")
	}
	for _, f := range feedFields {
		message := fix.ProtoReflect()
		if f.part != "" {
			message = message.Get(message.Descriptor().Fields().ByName(f.part)).Message()
		}
		c, kind := feedCell(message, message.Descriptor().Fields().ByName(cmp.Or(f.field, f.column)))
		r.set(string(f.column), c)
		if index := im.columns.find(string(f.column)); index >= 0 {
			im.columns.all[index].usual = kind
		}
	}
}

func feedCell(message protoreflect.Message, field protoreflect.FieldDescriptor) (c cell, kind schema.Kind) {
	value := message.Get(field)
	switch field.Kind() {
	case protoreflect.StringKind:
		c, kind = cell{value.String(), quoted}, schema.Text
	case protoreflect.EnumKind:
		c, kind = cell{strconv.Itoa(int(value.Enum())), quoted}, schema.Text
		if named := field.Enum().Values().ByNumber(value.Enum()); named != nil {
			c.text = string(named.Name())
		}
	case protoreflect.FloatKind, protoreflect.DoubleKind:
		c, kind = doubleCell(value.Float(), 64), schema.Double
	default:
		c, kind = cell{strconv.FormatUint(value.Uint(), 10), number}, schema.Long
	}
	if !message.Has(field) {
		c = cell{hint: null}
	}
	return c, kind
}

// isRepeatedFix reports whether a row is in every way one of its vehicle's last few. Its entity's id may differ.
func (im *importer) isRepeatedFix(r *row) bool {
	var fix []byte
	for _, f := range feedFields {
		fix = appendCell(fix, r.at(im.columns.find(string(f.column))))
	}
	vehicle := r.at(im.columns.find(feedRoles.id)).text
	latest := im.fixes[vehicle]
	if slices.Contains(latest, string(fix)) {
		return true
	}
	if len(latest) == rememberedFixes {
		latest = latest[1:]
	}
	im.fixes[vehicle] = append(latest, string(fix))
	return false
}
