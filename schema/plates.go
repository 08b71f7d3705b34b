package schema

// platesDescriptor has a row for each passage. A plate is read about as fast as a camera's picture.
var platesDescriptor = Descriptor{
	Name: "plates",
	Columns: []Column{
		{Name: "plate_camera_id", Kind: Text},
		{Name: "plate", Kind: Text},
		{Name: "lane_index", Kind: Int},
		ageColumn,
		{Name: "vehicle_id", Kind: Text, Private: true},
	},
	Key:     []string{"plate_camera_id"},
	Order:   []string{"plate_camera_id", "vehicle_id"},
	Repeats: true, // A vehicle may pass twice in a long period.
	Topic:   "plate_cameras",
	Record:  "PlateRead",
	Delay:   Delay{MinMS: 950, MaxMS: 1050},
}

// ageColumn says how long before a row's time its event took place.
// Unlike a second timestamp, it stays right when a replay shifts the times.
var ageColumn = Column{Name: "age_ms", Kind: Int}
