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
