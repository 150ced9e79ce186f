package owned

import (
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestALinkThatWindowsRefusesNamesTheRemedy(t *testing.T) {
	err := At(t.TempDir()).add("link", func(*os.Root, string) error { return &os.LinkError{Err: syscall.Errno(1314)} })
	assert.ErrorContains(t, err, "Developer Mode")
}
