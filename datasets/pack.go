package datasets

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/tracekit/tracekit/internal/base/atomicfile"
	"github.com/tracekit/tracekit/internal/base/sentinel"
)

// A pack may unpack to maxExpansion times its size plus spareBytes. Parts are
// compressed already, so a real one hardly expands at all.
const (
	maxExpansion = 20
	spareBytes   = 16 << 20
	maxEntries   = 1 << 20
)

// OpenPack opens a zipped dataset in place. name is what messages call it.
func OpenPack(name string, pack io.ReaderAt, size int64) (*Dataset, error) {
	archive, err := zip.NewReader(pack, size)
	if errors.Is(err, zip.ErrFormat) {
		return nil, sentinel.Errorf(ErrNotFound, "%s is neither a dataset's folder nor a whole zip file: "+
			"name one, or if it was cut short get it again", name)
	}
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, fmt.Errorf("cannot read %s: %w", name, err)
	}
	root, err := checkEntries(archive.File, size)
	if err != nil {
		return nil, fmt.Errorf("%s is refused, since %w: get a pack that tracekit pack made", name, err)
	}
	files, err := fs.Sub(archive, root)
	if err != nil {
		return nil, err
	}
	return openFiles(name, files)
}

// checkEntries returns the folder that holds the manifest.
// A desktop that zips a dataset puts a folder around it, and files of its own beside that.
func checkEntries(entries []*zip.File, size int64) (root string, err error) {
	if len(entries) > maxEntries {
		return "", fmt.Errorf("it has more than %d entries", maxEntries)
	}
	room := uint64(size)*maxExpansion + spareBytes
	seen := map[string]bool{}
	for _, entry := range entries {
		name := strings.TrimPrefix(strings.TrimSuffix(strings.ReplaceAll(entry.Name, `\`, "/"), "/"), "./")
		switch {
		case !fs.ValidPath(strings.ToValidUTF8(name, "?")) || len(name) > 1 && name[1] == ':':
			return "", fmt.Errorf("the path %q leads out of it", entry.Name)
		case entry.Mode().Type()&^fs.ModeDir != 0:
			return "", fmt.Errorf("%q is a link or a device", entry.Name)
		case entry.UncompressedSize64 > room:
			return "", fmt.Errorf("it would expand to more than %d times its size", maxExpansion)
		case seen[name]:
			return "", fmt.Errorf("it holds %q twice", entry.Name)
		case path.Base(name) != manifestName || strings.HasPrefix(name, "__MACOSX/"):
		case root != "":
			return "", errors.New("it holds more than one dataset")
		default:
			root = path.Dir(name)
		}
		entry.Name = strings.ReplaceAll(entry.Name, `\`, "/") // Windows writes backslashes.
		seen[name] = true
		room -= entry.UncompressedSize64
	}
	return cmp.Or(root, "."), nil
}

// Pack writes the dataset as one ordinary zip, the same bytes every time.
func (d *Dataset) Pack(ctx context.Context, w io.Writer, options PackOptions) error {
	const january1980 = 1<<5 | 1 // This is the first date that a zip can hold.
	const utf8Name = 1 << 11
	archive := zip.NewWriter(w)
	for file, err := range d.Files(ctx, options) {
		if err != nil {
			return err
		}
		// The files are stored as they are, since a compressor's bytes may change with its version.
		size := uint64(len(file.Data))
		header := &zip.FileHeader{
			Name:               file.Path,
			Method:             zip.Store,
			ReaderVersion:      20,
			CRC32:              crc32.ChecksumIEEE(file.Data),
			CompressedSize64:   size,
			UncompressedSize64: size,
		}
		header.ModifiedDate = january1980 //nolint:staticcheck // CreateRaw does not look at Modified
		header.SetMode(0o644)
		if utf8.RuneCountInString(file.Path) < len(file.Path) { // Other readers would take the name for DOS text.
			header.Flags |= utf8Name
		}
		entry, err := archive.CreateRaw(header)
		if err == nil {
			_, err = entry.Write(file.Data)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}

// Unpack writes the dataset into dir, and leaves nothing if it fails. force is as in CreateOptions.
func (d *Dataset) Unpack(ctx context.Context, dir string, force bool) error {
	f, err := claimFolder(dir, force, storedTables(d.manifest), d.manifest.Digest)
	if err != nil {
		return err
	}
	if err := d.unpackInto(ctx, f, dir); err != nil {
		f.abandon()
		return err
	}
	defer f.release()
	return f.finish(d.manifest.Complete)
}

// unpackInto writes the files into a folder that messages call dir.
func (d *Dataset) unpackInto(ctx context.Context, f *folder, dir string) error {
	for file, err := range d.Files(ctx, PackOptions{}) {
		if err != nil {
			return err
		}
		target := filepath.Join(f.path, filepath.FromSlash(file.Path))
		made, err := mkdirAll(filepath.Dir(target))
		f.created = append(f.created, made...)
		if err == nil {
			f.created = append(f.created, target)
			err = atomicfile.Write(target, file.Data)
		}
		if err != nil {
			return explainWriteError(dir, err)
		}
	}
	return nil
}

func openPackFile(name string, size int64) (*Dataset, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	d, err := OpenPack(name, file, size)
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	d.closer = file
	return d, nil
}
