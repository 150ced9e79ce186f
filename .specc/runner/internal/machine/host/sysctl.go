package host

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"example.com/specc/runner/base/owned"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/say"
)

// setting is a kernel setting that a cell holds.
type setting struct {
	Path     string // under /proc/sys
	Value    string
	Original string
	// Shown is Value as the kernel spells it.
	Shown string
}

func (m *machine) applySysctls(ctx context.Context) error {
	for _, variable := range m.Cell.Sysctl {
		if err := m.sysctl(ctx, variable.Name, m.Text(variable.Value)); err != nil {
			return err
		}
	}
	return nil
}

func (m *machine) sysctl(ctx context.Context, name, value string) error {
	path := name
	if !strings.Contains(name, "/") { // with slashes, a dot is part of a name
		path = strings.ReplaceAll(name, ".", "/")
	}
	if !filepath.IsLocal(path) {
		return say.Errorf("sysctl: %q is not the name of a kernel setting", name)
	}
	value = strings.Join(strings.Fields(value), " ")
	switch info, err := os.Stat(m.system("proc/sys", path)); {
	case value == "":
	case err != nil || info.IsDir():
		m.Note("this kernel has no setting %s", name)
	case m.MayChangeMachine:
		if err := m.hold(ctx, setting{Path: path, Value: value}); err != nil {
			return say.Errorf("could not set %s to %s: %w%s", name, value, err, m.privilegeHint())
		}
	default:
		if current, _ := m.readSetting(ctx, path); current != value {
			m.Note("%s was not set to %s; to set it: %s", name, value, m.typedAsRoot("sysctl", "-w", name+"="+value))
		}
	}
	return nil
}

func (m *machine) privilegeHint() string {
	if m.Cell.Target.Container != nil {
		return "; a container needs the option --privileged for that"
	}
	return ""
}

// hold sets a setting. Cells that run side by side share it: each notes the
// value from before the first, and the last to end puts that back.
func (m *machine) hold(ctx context.Context, s setting) error {
	changing.Lock()
	defer changing.Unlock()
	current, err := m.readSetting(ctx, s.Path)
	s.Original = current // empty for a trigger such as vm.drop_caches, which cannot be read
	holder, shared := m.otherHolder(m.ledgerFolder(), s.Path)
	switch {
	case holder != nil && shared.Value != s.Value && shared.Value == current:
		return say.Errorf("%s is running with %s; run one cell at a time, or if that run was killed, delete %s", holder.Cell, shared.Value, holder.Marker)
	case holder != nil && shared.Value == current:
		s.Original = shared.Original
	case err == nil && current == s.Value:
		return nil
	}
	if err := m.record(func(l *ledger) { l.Settings = append(l.Settings, s) }); err != nil || current == s.Value {
		return err
	}
	if err := m.writeSetting(ctx, s.Path, s.Value); err != nil {
		return err
	}
	shown, _ := m.readSetting(ctx, s.Path) // a trigger shows nothing, and is not restored
	return m.record(func(l *ledger) { l.Settings[len(l.Settings)-1].Shown = shown })
}

// otherHolder finds a running cell, other than the ledger's in folder, that holds a setting.
func (m *machine) otherHolder(folder owned.Folder, path string) (*ledger, setting) {
	for _, l := range m.ledgers() {
		for _, s := range l.Settings {
			if s.Path == path && l.folder != folder && disk.Exists(l.Marker) {
				return l, s
			}
		}
	}
	return nil, setting{}
}

func (m *machine) restore(ctx context.Context, l *ledger, s setting) error {
	if holder, _ := m.otherHolder(l.folder, s.Path); holder != nil || s.Original == "" {
		return nil
	}
	switch current, err := m.readSetting(ctx, s.Path); {
	case current == s.Original:
		return nil
	case err == nil && current != s.Value && current != s.Shown:
		m.Note("something else has set %s to %s since, so it was not set back to %s", s.Path, current, s.Original)
		return nil
	}
	if err := m.writeSetting(ctx, s.Path, s.Original); err != nil {
		return say.Errorf("could not set %s back to %s: %w", s.Path, s.Original, err)
	}
	return nil
}

func (m *machine) readSetting(ctx context.Context, path string) (string, error) {
	data, err := os.ReadFile(m.system("proc/sys", path))
	text := string(data)
	if errors.Is(err, fs.ErrPermission) && m.MayChangeMachine && !m.superuser { // vm.mmap_rnd_bits is one
		text, err = m.output(ctx, "sudo", "-n", "cat", m.system("proc/sys", path))
	}
	return strings.Join(strings.Fields(text), " "), err
}

func (m *machine) writeSetting(ctx context.Context, path, value string) error {
	fmt.Fprintf(m.Log, "setting %s to %s\n", strings.ReplaceAll(path, "/", "."), value)
	return m.writeAsRoot(ctx, m.system("proc/sys", path), value+"\n")
}
