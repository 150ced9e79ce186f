package buildargs

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/specc/internal/base/argv"
)

func TestForGo(t *testing.T) {
	t.Parallel()
	split := ForGo(nil, strings.Fields("-v ./a -coverpkg ./... -update ./b/... -tags x example.com/c -args ./d"))
	assert.Equal(t, "./a ./b/... example.com/c", argv.Quote(split.Packages...))
	assert.Equal(t, "-v -coverpkg ./... -update -tags x", argv.Quote(split.Flags...))
	assert.Equal(t, "-args ./d", argv.Quote(split.Program...))
}
