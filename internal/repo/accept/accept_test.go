package accept

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"example.com/specc/runner/plan"
)

func entry(function string) []plan.Known {
	return []plan.Known{{Tool: "asan", Kind: "k", File: "a.c", Function: function}}
}

// In the texts below, OLD and NEW stand for entries.
var spelt = strings.NewReplacer("OLD", Line(entry("old")[0]), "NEW", Line(entry("new")[0])).Replace

func TestAddingKeepsEveryLine(t *testing.T) {
	const block = "- tool: asan # why\n  kind: k\n\n  file: a.c\n  # and more\n"
	for before, after := range map[string]string{
		"":                                       header + "\nversion: 1\nfindings:\n  - NEW\n",
		"# mine":                                 "# mine\nversion: 1\nfindings:\n  - NEW\n",
		"---\n  version: 1\n...\n":               "---\n  version: 1\n  findings:\n    - NEW\n...\n",
		"version: 1\nfindings: [] # none\n":      "version: 1\nfindings: # none\n  - NEW\n",
		"version: 1\nfindings:\n":                "version: 1\nfindings:\n  - NEW\n",
		"\ufeffversion: 1\r\nfindings:\r\n- OLD": "\ufeffversion: 1\r\nfindings:\r\n- OLD\r\n- NEW\r\n",
		"version: 1\rfindings:\r - OLD\r":        "version: 1\rfindings:\r - OLD\r - NEW\r",

		"findings:\n" + block + "\n# last\nversion: 1\n": "findings:\n" + block + "- NEW\n\n# last\nversion: 1\n",
	} {
		got, err := Edit([]byte(spelt(before)), entry("new"), nil)
		require.NoError(t, err, before)
		assert.Equal(t, spelt(after), string(got))
	}
}

func TestDroppingKeepsCommentsOnTheirOwnLines(t *testing.T) {
	before := "version: 1\nfindings:\n  # above\n  - OLD # beside\n  - NEW\n  -\n    tool: asan\n    # inside\n    kind: k\n    file: a.c\n    function: old\n# below\n"
	got, err := Edit([]byte(spelt(before)), nil, entry("old"))
	require.NoError(t, err)
	assert.Equal(t, spelt("version: 1\nfindings:\n  # above\n  - NEW\n    # inside\n# below\n"), string(got))
}

func TestUTF16StaysUTF16(t *testing.T) {
	encode := func(text string) []byte {
		data, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(spelt(text)))
		require.NoError(t, err)
		return data
	}
	got, err := Edit(encode("# é\r\nversion: 1\r\nfindings:\r\n- OLD\r\n"), entry("new"), entry("old"))
	require.NoError(t, err)
	assert.Equal(t, encode("# é\r\nversion: 1\r\nfindings:\r\n- NEW\r\n"), got)
}

// Edit reads its own result back, and fails if that differs.
func TestOddNamesStayText(t *testing.T) {
	for _, name := range []string{"::f", "A::operator,", "a #b", "*p", "f: g", "{lambda}", `"q" \`, "null", "No", "1e3", "é😀\u2028", "<A as B>::f", "${{ x }}", "a::", "- x"} {
		_, err := Edit(nil, entry(name), nil)
		assert.NoError(t, err, name)
	}
}

func TestWhatCannotBeEditedInPlaceIsRefused(t *testing.T) {
	for _, text := range []string{"version: 1\nfindings: [OLD]\n", "{version: 1}\n", "{version: 1, findings: []}\n"} {
		_, err := Edit([]byte(spelt(text)), entry("new"), nil)
		assert.ErrorContains(t, err, "start each entry on a line of its own", text)
	}
}
