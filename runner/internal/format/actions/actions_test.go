package actions

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/result"
)

func TestAnAnnotationIsOneLineWhateverItHolds(t *testing.T) {
	var log strings.Builder
	Annotate(&log, "a,b", result.Problem{Level: "error", File: "c::d.c", Line: 3, Message: "100%\n::warning::no"})
	assert.Equal(t, "::error title=a%2Cb,file=c%3A%3Ad.c,line=3::100%25%0A::warning::no\n", log.String())
}

func TestPairs(t *testing.T) {
	path := filepath.Join(t.TempDir(), "env")
	require.NoError(t, Set(path, "TEXT", "one\nEVIL=1\n"))
	require.NoError(t, Append(path, "PLAIN=a<<b=c\r\n\n"))
	pairs, err := ReadPairs(path)
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"TEXT": "one\nEVIL=1\n", "PLAIN": "a<<b=c"}, pairs)

	require.NoError(t, Append(path, "OPEN<<END\nvalue\n"))
	_, err = ReadPairs(path)
	assert.ErrorContains(t, err, "OPEN never ends")
}
