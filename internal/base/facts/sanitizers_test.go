package facts

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCatalogHasNoFieldThatNothingReads(t *testing.T) {
	decoder := json.NewDecoder(bytes.NewReader(factsJSON))
	decoder.DisallowUnknownFields()
	require.NoError(t, decoder.Decode(new(sections)), "schemas/catalog.cue has a misspelt field, or this package lacks a new one")
}

func TestOneEntryOfAPairSaysThatTheyJoin(t *testing.T) {
	for pair, excluded := range map[string]bool{
		"asan+ubsan": false, "asan+lsan": false, "msan+ubsan": false, "asan+asan": false,
		"asan+tsan": true, "lsan+msan": true, "ubsan+valgrind": true, "cuda-memcheck+cuda-racecheck": true,
	} {
		first, second, _ := strings.Cut(pair, "+")
		assert.Equal(t, excluded, SanitizerNamed(first).Excludes(SanitizerNamed(second)), pair)
		assert.Equal(t, excluded, SanitizerNamed(second).Excludes(SanitizerNamed(first)), pair)
	}
}

func TestJoinsAreThoseThatClangAllows(t *testing.T) {
	all := SanitizersWhere(func(s Sanitizer) bool { return s.Compiled() && s.Compilers["clang"].Flags != nil })
	for i, first := range all {
		for _, second := range all[:i] {
			flag := "-fsanitize=" + first.Check + "," + second.Check
			output, err := exec.Command("clang", "-###", "--target=x86_64-linux-gnu", flag, "-c", "-x", "c", "-").CombinedOutput()
			refused := bytes.Contains(output, []byte("not allowed with"))
			require.True(t, refused || err == nil, "clang %s: %v: %s", flag, err, output)
			assert.Equal(t, refused, first.Excludes(second), "`joins` of %s and %s, against clang %s", first.Name, second.Name, flag)
		}
	}
}
