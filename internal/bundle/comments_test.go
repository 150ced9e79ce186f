package bundle

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/specc/runner/stamp"
)

func TestWithoutCommentsKeepsLinesDirectivesAndText(t *testing.T) {
	const text = "const script = `\n// stays\n`"
	bare := WithoutComments(stamp.Files{
		"a.go":   []byte("// SPDX-FileContributor: none\n// Package a goes.\npackage a\n\n//go:embed a.c.in\nvar url = \"http:// stays\" // goes\n" + text + "\n// goes"),
		"a.c.in": []byte("// stays\n"),
	})
	assert.Equal(t, "// SPDX-FileContributor: none\n\npackage a\n\n//go:embed a.c.in\nvar url = \"http:// stays\"\n"+text+"\n", string(bare["a.go"]))
	assert.Equal(t, "// stays\n", string(bare["a.c.in"]))
}

// The other files that init adds take about 15 KB.
func TestTheArchiveLeavesInitUnder500KB(t *testing.T) {
	assert.Less(t, len(Pack(WithoutComments(Source(Runner, Checker)))), 480_000)
}
