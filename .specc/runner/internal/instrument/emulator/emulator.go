// Package emulator runs a cross target's programs on this machine.
package emulator

import (
	"context"

	"example.com/specc/runner/internal/workspace"
)

// Configure returns the emulator as the launcher of every step. A build needs
// it too: for generators, probes and the discovery of tests.
func Configure(_ context.Context, w workspace.Workspace) (workspace.Additions, error) {
	return workspace.Additions{Extras: workspace.Extras{Launcher: w.Emulator()}}, nil
}
