package licence

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheTextIsTheProjectsLicence(t *testing.T) {
	top, err := os.ReadFile("../../../LICENSE")
	require.NoError(t, err)
	assert.Equal(t, string(top), Text, "copy LICENSE to internal/model/licence")
}

func TestHeaderOf(t *testing.T) {
	for text, want := range map[string]string{
		"on: push\n# Copyright A\n":                             "",
		"# Runs the tests.\non: push\n":                         "",
		"# Copyright A\n#\n# Terms.\n\n# Runs it.\non: push\n":  "# Copyright A\n#\n# Terms.\n",
		"####\n# Box\n\n# Copyright A\n####\non: push\n":        "####\n# Box\n\n# Copyright A\n####\n",
		"---\n# yaml-language-server: x\n\n# Copyright A\r\na:": "# Copyright A\n",
	} {
		assert.Equal(t, want, HeaderOf(text), text)
	}
}
