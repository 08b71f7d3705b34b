package textfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
)

// Read returns the text of a whole file, which may be a pipe. what names its kind in errors.
func Read(path, what string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no %s at %s: check the path", what, path)
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the %s: %w", what, err)
	}
	defer file.Close()
	tooLarge := fmt.Errorf("%s is larger than the limit of %d MiB for a %s: check that it is the right file", path, limit>>20, what)
	if info, err := file.Stat(); err == nil && info.Size() > 2*limit { // UTF-16 halves on the way
		return nil, tooLarge
	}
	var data []byte
	text, err := New(file)
	if err == nil {
		text.budget.left = math.MaxInt
		data, err = io.ReadAll(io.LimitReader(text, limit+1))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the %s %s: %w", what, path, err)
	} else if int64(len(data)) > limit {
		return nil, tooLarge
	}
	return data, nil
}
