// Package zipfile tells a zip archive by its first bytes.
package zipfile

import (
	"io"
	"os"
	"slices"
)

// SignatureBytes is how many bytes Sniff reads.
const SignatureBytes = 4

// signatures begin an ordinary archive, an empty one, and one that was written to be split.
var signatures = []string{"PK\x03\x04", "PK\x05\x06", "PK\x07\x08"}

// Sniff reports whether an input begins as a zip archive does. One that cannot be read does not.
func Sniff(r io.Reader) bool {
	start := make([]byte, SignatureBytes)
	_, err := io.ReadFull(r, start)
	return err == nil && slices.Contains(signatures, string(start))
}

// SniffFile is Sniff for a regular file. It would take the first bytes away from a pipe.
func SniffFile(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return Sniff(file)
}
