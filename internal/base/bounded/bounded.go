// Package bounded reads an input into memory, and refuses one that is larger than a limit.
package bounded

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// ErrTooLarge is the cause where an input has more bytes than its limit.
var ErrTooLarge = errors.New("larger than the limit")

// ReadAll reads to the end. If there are more than limit bytes, it returns that many and ErrTooLarge.
func ReadAll(r io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	if int64(len(data)) > limit {
		return data[:limit], ErrTooLarge
	}
	return data, err
}

// ReadFile reads a whole file, which may be a pipe. The limit is a whole number of MiB.
// Errors call the file by its kind, such as "sensors file".
func ReadFile(path, kind string, limit int64) ([]byte, error) {
	return ReadDecoded(path, kind, limit, func(r io.Reader) (io.Reader, error) { return r, nil })
}

// ReadDecoded is ReadFile through a decoder. The limit applies to what the decoder yields.
func ReadDecoded(path, kind string, limit int64, decode func(io.Reader) (io.Reader, error)) ([]byte, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no %s at %s: check the path", kind, path)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the %s: %w", kind, err)
	}
	defer file.Close()

	var data []byte
	decoded, err := decode(file)
	if err == nil {
		data, err = ReadAll(decoded, limit)
	}
	if errors.Is(err, ErrTooLarge) {
		return nil, fmt.Errorf("%s is %w of %d MiB for a %s: check that it is the right file",
			path, err, limit>>20, kind)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the %s %s: %w", kind, path, err)
	}
	return data, nil
}
