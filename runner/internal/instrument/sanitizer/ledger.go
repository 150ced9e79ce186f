package sanitizer

import (
	"encoding/binary"
	"io/fs"
	"os"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace"
)

// The ledger is a count, and then the id of each process that had something to
// report, in four bytes each. The hook maps it into memory when a program starts.
const ledgerSize = 4096

func ledgerPath(w workspace.Workspace) string { return w.Scratch.Path("reports", "ledger") }

// prepareLedger writes the whole of it, so that a full disk cannot refuse an entry.
func prepareLedger(w workspace.Workspace) error {
	if !hasHook || disk.Exists(ledgerPath(w)) {
		return nil
	}
	if os.Geteuid() == 0 {
		// A child that gives up root can then still write its log, if it may reach the folder.
		if err := w.Scratch.Chmod(checking.folder(w).Path(), 0o733|fs.ModeSticky); err != nil {
			return err
		}
	}
	return w.Scratch.WriteFile(ledgerPath(w), make([]byte, ledgerSize))
}

// verifyReportsWritten fails on a report that never reached its log.
func verifyReportsWritten(w workspace.Workspace) error {
	if _, wraps := wrappingChecker(w.Cell); wraps {
		return nil
	}
	const causes = "look for a full disk, a limit on files, a child that gave up root, or a program that sets its own log; the test's output may have the report"
	written := map[int]bool{}
	entries, _ := os.ReadDir(checking.folder(w).Path()) // Collect has told of the error
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Size() == 0 {
			return say.Errorf("a sanitizer's report could not be written: the log %s is empty; %s", entry.Name(), say.Own(causes))
		}
		written[processOf(entry.Name())] = true
	}
	ledger, _ := os.ReadFile(ledgerPath(w)) // only Linux has one
	for at := 4; at+4 <= len(ledger); at += 4 {
		if process := int(binary.LittleEndian.Uint32(ledger[at:])); process != 0 && !written[process] {
			return say.Errorf("a sanitizer's report could not be written: process %d had one, and left no log; %s", process, say.Own(causes))
		}
	}
	return nil
}
