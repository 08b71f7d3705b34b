package record

import (
	"bufio"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"time"
)

// openLog reads the whole frames and drops the rest. It removes a log that has none, and returns nil.
func openLog(path string) (*partitionLog, error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	l := &partitionLog{file: file}
	if err := l.scan(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	if l.size == 0 {
		return nil, errors.Join(file.Close(), os.Remove(path))
	}
	return l, file.Truncate(l.size)
}

func (l *partitionLog) scan() error {
	info, err := l.file.Stat()
	if err != nil {
		return err
	}
	in := bufio.NewReader(l.file)
	var header [frameHeaderBytes]byte
	var items []byte
	for info.Size()-l.size >= frameHeaderBytes {
		if _, err := io.ReadFull(in, header[:]); err != nil {
			return err
		}
		length := order.Uint64(header[:])
		if length < itemHeaderBytes || length > uint64(info.Size()-l.size-frameHeaderBytes) {
			break
		}
		items = slices.Grow(items[:0], int(length))[:length]
		if _, err := io.ReadFull(in, items); err != nil {
			return err
		}
		if crc32.Checksum(items, castagnoli) != order.Uint32(header[8:]) {
			break
		}
		if err := l.apply(items); err != nil {
			return err
		}
		l.size += frameHeaderBytes + int64(length)
	}
	return nil
}

// apply brings the state up to the end of a frame.
func (l *partitionLog) apply(items []byte) error {
	if l.size == 0 {
		return json.Unmarshal(items[itemHeaderBytes:], &l.state)
	}
	for len(items) > 0 {
		end := itemHeaderBytes + order.Uint32(items)
		item := items[itemHeaderBytes:end]
		items = items[end:]
		if item[0] == messageItem {
			l.state.Last = time.UnixMilli(int64(order.Uint64(item[1:]))).UTC()
			l.messages.Add(1)
		} else {
			l.state.Missed, l.state.Next = int64(order.Uint64(item[1:])), string(item[9:])
		}
	}
	return nil
}

// logReader reads a log's messages, and holds only one at a time.
type logReader struct {
	in *bufio.Reader
	// left is how many bytes of the present frame are unread.
	left int64
	// large holds an item that does not fit the buffer.
	large []byte
}

func (l *partitionLog) newReader(bufferBytes int) *logReader {
	return &logReader{in: bufio.NewReaderSize(io.NewSectionReader(l.file, 0, l.size), bufferBytes)}
}

// next reads a message, which is valid until the next call. It returns io.EOF after the last.
func (r *logReader) next(m *message) error {
	for {
		if r.left == 0 {
			header, err := r.read(frameHeaderBytes)
			if err != nil {
				return err
			}
			r.left = int64(order.Uint64(header))
		}
		header, err := r.read(itemHeaderBytes)
		if err != nil {
			return err
		}
		item, err := r.read(int(order.Uint32(header)))
		if err != nil {
			return err
		}
		r.left -= int64(itemHeaderBytes + len(item))
		if item[0] == messageItem {
			m.decode(item)
			return nil
		}
	}
}

// read returns bytes that are valid until the next call.
func (r *logReader) read(count int) ([]byte, error) {
	if count > r.in.Size() {
		r.large = slices.Grow(r.large[:0], count)[:count]
		_, err := io.ReadFull(r.in, r.large)
		return r.large, err
	}
	data, err := r.in.Peek(count)
	if err != nil {
		return nil, err
	}
	_, err = r.in.Discard(count)
	return data, err
}
