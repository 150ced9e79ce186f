//go:build linux && amd64

package emulator

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/specc/runner/internal/workspace/worktest"
	"example.com/specc/runner/plan"
)

func TestGoAloneGoesWithoutQemuI386(t *testing.T) {
	t.Parallel()
	launcher := func(system string, emulator ...plan.Text) []string {
		cross := &plan.Cross{Triple: "i686-linux-gnu", GoArch: "386", Emulator: emulator}
		w := worktest.New(t, plan.Cell{Project: plan.Project{System: system}, Target: plan.Target{Cross: cross}}, nil)
		return worktest.Add(t, w, Configure).Extras().Launcher
	}
	assert.Empty(t, launcher("go", "qemu-i386"))
	assert.Equal(t, []string{"qemu-i386"}, launcher("make", "qemu-i386"))
	assert.Equal(t, []string{"qemu-i386", "-cpu", "pentium3"}, launcher("go", "qemu-i386", "-cpu", "pentium3"))
}
