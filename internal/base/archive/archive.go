// Package archive reads the runner's packed source. Two archives are the same
// when their files are, however they were compressed.
package archive

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

// Path is the archive's place in a repository.
const Path = ".specc/runner.tar.gz"

const maxUnpacked = 64 << 20

// Read gives the files of a .tar.gz by name. It refuses whatever could make
// tar unpack something else: links, a name that stands twice, data past the end.
func Read(packed []byte) (map[string][]byte, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	stream := &io.LimitedReader{R: unzipped, N: maxUnpacked}
	entries, files := tar.NewReader(stream), map[string][]byte{}
	for size := int64(0); ; {
		entry, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return files, checkEnd(stream)
		} else if err != nil {
			return nil, err
		}
		name := path.Clean(entry.Name)
		size += entry.Size
		switch {
		case size > maxUnpacked:
			return nil, errTooLarge
		case !fs.ValidPath(name), strings.Contains(entry.Name, ".."), entry.Typeflag != tar.TypeReg && entry.Typeflag != tar.TypeDir:
			return nil, fmt.Errorf("%q is not a plain file inside it", entry.Name)
		case files[name] != nil:
			return nil, fmt.Errorf("%q stands in it twice", name)
		case entry.Typeflag == tar.TypeReg:
			if files[name], err = io.ReadAll(entries); err != nil {
				return nil, err
			}
		}
	}
}

var errTooLarge = errors.New("it unpacks to more than 64 MB")

func checkEnd(stream *io.LimitedReader) error {
	rest, err := io.ReadAll(stream)
	switch {
	case stream.N == 0:
		return errTooLarge
	case len(bytes.Trim(rest, "\x00")) > 0:
		return errors.New("data follows its last file")
	}
	return err
}

// Listing is a text that two archives have alike only if their files are. Of
// one that cannot be read, it is the bytes.
func Listing(packed []byte) string {
	files, err := Read(packed)
	if err != nil {
		return fmt.Sprintf("unreadable %x", sha256.Sum256(packed))
	}
	var listing strings.Builder
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(&listing, "%x %q\n", sha256.Sum256(files[name]), name)
	}
	return listing.String()
}
