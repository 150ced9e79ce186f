package lcov

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/base/owned"
)

const twoCopies = `SF:a.c
FN:1,y.c:f
FN:1,x.c:f
FNDA:2,y.c:f
FNDA:3,x.c:f
DA:2,5
DA:1,5
DA:4,0
BRDA:4,0,0,-
BRDA:2,0,1,0
BRDA:2,0,0,5
LF:99
end_of_record
`

func TestProfilesAreSummedAndWrittenInOrder(t *testing.T) {
	profile, err := Read(strings.NewReader(twoCopies + twoCopies))
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "out.lcov")
	require.NoError(t, profile.WriteFile(owned.Beside(path)))
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, `TN: SF:a.c FN:1,x.c:f FNDA:10,x.c:f FNF:1 FNH:1 BRDA:2,0,0,10 BRDA:2,0,1,0 BRDA:4,0,0,- BRF:3 BRH:1 `+
		`DA:1,10 DA:2,10 DA:4,0 LF:3 LH:2 end_of_record `, strings.ReplaceAll(string(text), "\n", " "))

	reread, err := ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, profile, reread)
}

func TestADamagedRecordIsRefusedWithItsLine(t *testing.T) {
	for _, text := range []string{"TN:\nDA:1,1", "SF:a\nDA:1", "SF:a\nDA:x,1", "SF:a\nBRDA:1,0,1", "SF:a\nFNDA:1,f"} {
		_, err := Read(strings.NewReader(text))
		assert.ErrorContains(t, err, "line 2 is not LCOV", text)
	}
}
