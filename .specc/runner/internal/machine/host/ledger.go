package host

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"example.com/specc/runner/base/owned"
	"example.com/specc/runner/internal/files/disk"
)

// ledger lists what one cell has changed and must undo. Each change is entered
// before it is made.
//
// A killed job's workspace is wiped before the next job runs, so ledgers live
// in the user's state folder, beside the cell's mounts. One whose marker has
// gone with the workspace is abandoned, and the next cell undoes it.
type ledger struct {
	folder owned.Folder

	Cell     string
	Marker   string
	Settings []setting
	Mounts   []string
	Trusted  []string // entries of git's safe.directory
}

// changing guards the ledgers, and what they record, among the cells of a local run.
var changing sync.Mutex

func (m *machine) ledgersFolder() owned.Folder {
	if state := m.Env["XDG_STATE_HOME"]; filepath.IsAbs(state) {
		return owned.At(filepath.Join(state, "specc"))
	}
	return owned.At(filepath.Join(m.home(), ".local", "state", "specc"))
}

func (m *machine) ledgerFolder() owned.Folder {
	sum := sha256.Sum256([]byte(m.Scratch.Path()))
	return m.ledgersFolder().Sub(fmt.Sprintf("%x", sum[:6]))
}

func (m *machine) ledgers() []*ledger {
	var ledgers []*ledger
	entries, _ := os.ReadDir(m.ledgersFolder().Path()) // absent until something is changed
	for _, entry := range entries {
		l := &ledger{folder: m.ledgersFolder().Sub(entry.Name())}
		if data, err := os.ReadFile(l.file()); err == nil && json.Unmarshal(data, l) == nil {
			ledgers = append(ledgers, l)
		}
	}
	return ledgers
}

func (l *ledger) file() string { return l.folder.Path("changes.json") }

// record changes the cell's ledger.
func (m *machine) record(change func(*ledger)) error {
	own := &ledger{folder: m.ledgerFolder(), Cell: m.Cell.ID, Marker: m.Scratch.Path("changed-machine")}
	for _, l := range m.ledgers() {
		if l.folder == own.folder {
			own = l
		}
	}
	change(own)
	data, err := json.Marshal(own)
	if err != nil {
		return err
	}
	if err := m.Scratch.WriteFile(own.Marker, nil); err != nil {
		return err
	}
	return own.folder.WriteFile(own.file(), data)
}

func (m *machine) cleanup(ctx context.Context) error {
	if !m.MayChangeMachine {
		return nil
	}
	changing.Lock()
	var err error
	if own := slices.DeleteFunc(m.ledgers(), func(l *ledger) bool { return l.folder != m.ledgerFolder() }); len(own) > 0 {
		err = m.undo(ctx, own[0])
	}
	changing.Unlock()
	return errors.Join(err, m.undoAbandoned(ctx))
}

// undoAbandoned does not fail this cell for what another left behind.
func (m *machine) undoAbandoned(ctx context.Context) error {
	if !m.MayChangeMachine {
		return nil
	}
	changing.Lock()
	defer changing.Unlock()
	for _, l := range m.ledgers() {
		if disk.Exists(l.Marker) {
			continue
		}
		if err := m.undo(ctx, l); err != nil {
			m.Note("could not clean up after an earlier run of %s: %v", l.Cell, err)
		} else {
			m.Note("cleaned up after an earlier run of %s, which was killed", l.Cell)
		}
	}
	return nil
}

// undo keeps a ledger that it could not wholly undo, for the next cell to try.
func (m *machine) undo(ctx context.Context, l *ledger) error {
	var errs []error
	for _, point := range l.Mounts {
		errs = append(errs, m.unmount(ctx, point))
	}
	for _, s := range slices.Backward(l.Settings) {
		errs = append(errs, m.restore(ctx, l, s))
	}
	for _, folder := range l.Trusted {
		m.distrust(ctx, folder)
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return l.folder.Discard()
}
