package cell

import (
	"context"
	"os"

	"example.com/specc/runner/internal/checkout/worktree"
	"example.com/specc/runner/internal/files/disk"
)

// digestInputs sums up what a local run starts from: specc, the plan, the
// variables, the checkout's files, and the machine since its boot and its last new library.
func (s *session) digestInputs(ctx context.Context) string {
	if s.CI {
		return ""
	}
	self, _ := os.Executable()                                // the wrapper reports it
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // only Linux has one
	return s.bare.Digest(self, disk.Modified(self), s.Job.Steps, s.Cell, s.InContainer,
		worktree.List(ctx, s.bare, s.Root).Files, boot, disk.Modified("/etc/ld.so.cache"))
}
