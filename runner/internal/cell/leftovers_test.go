//go:build unix

package cell

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheTrapsOfAnUnfinishedStepRunAtTheEnd(t *testing.T) {
	j := newJob(t, `steps: [{run: 'trap "touch $SPECC_OUT/clean" EXIT; exec >/dev/null 2>&1; kill -9 $PPID; while :; do sleep 0.1; done'}]`, nil)
	j.run()
	assert.FileExists(t, j.runner().Out().Path("clean"))
}
