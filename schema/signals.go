package schema

// Signal is a traffic light. It stands amid the stop lines that it controls.
type Signal struct {
	ID string   `json:"id"`
	At Position `json:"at"`
}

// signalsDescriptor has a row for each change. The delay is what ISO/TR 23255 allows its most urgent flows.
var signalsDescriptor = Descriptor{
	Name:    "signals",
	Columns: []Column{{Name: "signal_id", Kind: Text}, {Name: "state", Kind: Text}, ageColumn},
	Key:     []string{"signal_id"},
	Repeats: true, // A light may change twice in a period.
	Topic:   "traffic_signals",
	Record:  "SignalChange",
	Delay:   Delay{MaxMS: 100},
}
