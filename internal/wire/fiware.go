package wire

// fiwareType returns the vehicleType of FIWARE's Vehicle for a SUMO class, or for the name of a vehicle type.
// The first word that it knows decides. All else is a car, as it is in SUMO.
func fiwareType(name string) string {
	var buffer [16]byte
	word := buffer[:0]
	for i := 0; i <= len(name); i++ {
		if i < len(name) && isLetter(name[i]) {
			if len(word) < len(buffer) { // No known word is this long.
				word = append(word, name[i]|0x20)
			}
			continue
		}
		switch string(word) {
		case "car", "passenger", "taxi":
			return "car"
		case "truck", "lorry", "trailer", "hgv", "hdt", "cat": // The last two are the M50 scenario's.
			return "lorry"
		case "bus", "coach":
			return "bus"
		case "van", "delivery":
			return "van"
		case "motorcycle", "motorbike":
			return "motorcycle"
		case "moped":
			return "moped"
		case "bicycle", "bike", "biketype":
			return "bicycle"
		case "tram":
			return "tram"
		}
		word = word[:0]
	}
	return "car"
}
