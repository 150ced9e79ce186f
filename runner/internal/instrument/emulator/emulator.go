// Package emulator runs a cross target's programs on this machine.
package emulator

import (
	"context"

	"example.com/specc/runner/internal/machine/host"
	"example.com/specc/runner/internal/workspace"
)

// Configure returns the emulator as the launcher of every step. A build needs
// it too: for generators, probes and the discovery of tests.
func Configure(ctx context.Context, w workspace.Workspace) (added workspace.Additions, err error) {
	d := w.Draft()
	d.Added.Launcher = w.Emulator()
	// A later step may install Wine.
	if found := host.FindWine(w); found.Program != "" {
		err = wine{d, found, withoutRandomAddresses(ctx, w)}.configure(ctx)
	} else if cross := w.Cell.Target.Cross; cross != nil && cross.Triple == host.X86Triple {
		spareGo(d)
		err = findX86Libraries(d)
	}
	return d.Additions(), err
}
