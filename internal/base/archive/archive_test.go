package archive

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func packed(t *testing.T, level int, trailer string, entries ...tar.Header) []byte {
	var out bytes.Buffer
	zipped, err := gzip.NewWriterLevel(&out, level)
	require.NoError(t, err)
	writer := tar.NewWriter(zipped)
	for _, entry := range entries {
		require.NoError(t, writer.WriteHeader(&entry))
		_, err := writer.Write(bytes.Repeat([]byte("x"), int(entry.Size)))
		require.NoError(t, err)
	}
	require.NoError(t, writer.Close())
	_, err = zipped.Write([]byte(trailer))
	require.NoError(t, err)
	require.NoError(t, zipped.Close())
	return out.Bytes()
}

func TestOnlyTheFilesCount(t *testing.T) {
	a, b := tar.Header{Name: "a", Size: 100}, tar.Header{Name: "d/b"}
	listing := Listing(packed(t, 9, "", a, b))
	assert.Equal(t, listing, Listing(packed(t, 1, "\x00\x00", tar.Header{Name: "./d/", Typeflag: tar.TypeDir}, tar.Header{Name: "./d/b", Uid: 7}, a)))
	assert.NotEqual(t, listing, Listing(packed(t, 9, "", a)))
	assert.NotEqual(t, listing, Listing(packed(t, 9, "", b, tar.Header{Name: "a", Size: 99})))
}

func TestWhatTarCouldUnpackOtherwiseIsRefused(t *testing.T) {
	empty := tar.Header{Name: "a"}
	whole := packed(t, 1, "", empty)
	for want, archive := range map[string][]byte{
		"twice":                        packed(t, 1, "", empty, empty),
		`"link" is not a plain file`:   packed(t, 1, "", tar.Header{Name: "link", Typeflag: tar.TypeSymlink, Linkname: "/"}),
		`"../a" is not a plain file`:   packed(t, 1, "", tar.Header{Name: "../a"}),
		`"d/../a" is not a plain file`: packed(t, 1, "", tar.Header{Name: "d/../a"}),
		"follows":                      append(bytes.Clone(whole), whole...),
		"unexpected EOF":               whole[:len(whole)-4],
		"more than 64 MB":              packed(t, 1, "", tar.Header{Name: "a", Size: maxUnpacked + 1}),
	} {
		_, err := Read(archive)
		assert.ErrorContains(t, err, want)
	}
}
