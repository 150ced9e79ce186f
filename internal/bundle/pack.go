package bundle

import (
	"archive/tar"
	"bytes"
	"cmp"
	"time"

	"github.com/klauspost/compress/gzip"

	"example.com/specc/runner/stamp"
)

// Pack makes a .tar.gz that depends on nothing but the files.
func Pack(files stamp.Files) []byte {
	var packed bytes.Buffer
	entries := tar.NewWriter(&packed)
	for _, name := range files.Paths() {
		// GNU tar warns of the time 0.
		header := &tar.Header{Name: name, Mode: 0o644, Size: int64(len(files[name])), ModTime: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)}
		must(entries.WriteHeader(header))
		_, err := entries.Write(files[name])
		must(err)
	}
	must(entries.Close())
	return Compress(packed.Bytes())
}

// Compress is gzip from a module that go.mod pins. The standard library's bytes change with Go's version.
func Compress(data []byte) []byte {
	var packed bytes.Buffer
	writer, err := gzip.NewWriterLevel(&packed, 7)
	must(err)
	_, err = writer.Write(data)
	must(cmp.Or(err, writer.Close()))
	return packed.Bytes()
}

func must(err error) {
	if err != nil {
		panic(err) // writing to memory does not fail
	}
}
