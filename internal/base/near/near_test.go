package near

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNames(t *testing.T) {
	names := []string{"pkg: TestParse", "pkg: TestParseLong", "pkg: TestPrint", "good", "good"}
	for word, want := range map[string]string{
		"godo": "good", "GOOD": "good", "TestPrase": "pkg: TestParse,pkg: TestParseLong", "unrelated": "", "x": "", "": "",
	} {
		assert.Equal(t, want, strings.Join(Names(word, names), ","), word)
	}
}
