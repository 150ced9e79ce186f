package wrapper

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace"
)

// Install writes shims that apply the workspace's extras, and returns the variables
// that put them in front of its compilers. One that is not installed yet is left alone.
func Install(ctx context.Context, w workspace.Workspace) (workspace.Additions, error) {
	draft := w.Draft()
	err := install(ctx, draft)
	return draft.Additions(), err
}

func install(ctx context.Context, w *workspace.Draft) error {
	run, err := runID(w.Workspace)
	if err != nil {
		return err
	}
	unwrap(w.Env) // an earlier step, or a cell that runs specc itself, may have handed shims on
	extras := w.Extras()
	s := &settings{
		Run: run, Journal: journalPath(w.Workspace), Root: w.Root, Build: w.Build.Path(),
		LinkFlags: extras.LinkFlags, LinkedC: extras.LinkedC, Recorder: extras.Recorder, Symbols: extras.Symbols, Shims: map[string]shim{}, Replaced: map[string]replacement{},
		Flags: extras.CompilerFlags, RustFlags: extras.RustFlags, GoFlags: goSanitizerFlags(extras.GoFlags),
		GoProfiles: extras.GoProfiles, Doctests: extras.Doctests, Processors: processors(w.Cell.Target.Cross), DeviceASan: DeviceASan(w.Workspace),
	}
	if _, err := w.Load(hookState, &s.Hook); err != nil {
		return err
	}
	if extras.Ccache != "" {
		s.Ccache, _ = w.Env.LookPath(extras.Ccache) // a cache that is not installed yet is not used
	}
	in := installer{w: w, settings: s, folder: w.Keep.Sub("bin")}
	if err := in.addSanitizerSettings(); err != nil {
		return err
	}
	in.addC()
	in.addRust(ctx)
	in.addGo()
	if err := in.discardStaleBuild(); err != nil {
		return err
	}
	if err := in.write(ctx); err != nil {
		return say.Errorf("installing the compiler wrapper: %w", err)
	}
	w.Env.Prepend("PATH", in.folder.Path())
	return nil
}

type installer struct {
	*settings
	w      *workspace.Draft
	folder owned.Folder
}

const runState = "wrapper-run"

func runID(w workspace.Workspace) (string, error) {
	id := strconv.FormatInt(time.Now().UnixNano(), 10)
	if found, err := w.Load(runState, &id); found || err != nil {
		return id, err
	}
	return id, w.Save(runState, id)
}

// Started is when the cell's first step began, by the file system's clock.
func Started(w workspace.Workspace) time.Time {
	return disk.Modified(w.Keep.Path(fingerprintFile))
}

const fingerprintFile = "fingerprint"

func (in installer) path(name string) string {
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return in.folder.Path(name)
}

func (in installer) write(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if err := in.folder.Make(); err != nil {
		return err
	}
	// They hold the last step's flags and variables.
	if err := errors.Join(in.folder.RemoveAll(shortcutFolder), in.removeUnusedShims()); err != nil {
		return err
	}
	fast := in.fastShim(ctx, self)
	for name, shim := range in.Shims {
		program := self
		if shim.Role == roleC {
			program = fast
		}
		if err := in.link(program, in.path(name)); err != nil {
			return err
		}
	}
	if err := in.w.Keep.WriteFile(in.flagsFile(), fmt.Appendf(nil, "%q\n", in.Flags)); err != nil {
		return err
	}
	data, err := json.Marshal(in.settings)
	if err != nil {
		return err
	}
	return in.folder.WriteFile(settingsFile, data)
}

func (in installer) flagsFile() string { return in.w.Keep.Path("flags") }

func (in installer) removeUnusedShims() error {
	entries, err := os.ReadDir(in.folder.Path())
	for _, entry := range entries {
		if _, used := in.Shims[programName(entry.Name())]; !used && entry.Name() != settingsFile {
			err = errors.Join(err, in.folder.Remove(entry.Name()))
		}
	}
	return err
}

// link makes path start the executable self. Windows reserves symbolic links
// for administrators, and gets a copy.
func (in installer) link(self, path string) error {
	if runtime.GOOS == "windows" {
		return in.shareCopy(self, path)
	}
	if target, _ := os.Readlink(path); target == self {
		return nil
	}
	if err := in.folder.Remove(path); err != nil {
		return err
	}
	return in.folder.Symlink(self, path)
}

// shareCopy makes path another name of one copy of self, since a machine may have a dozen compilers.
func (in installer) shareCopy(self, path string) error {
	keep, original := in.w.Keep, disk.Modified(self)
	if disk.Modified(path).Equal(original) {
		return nil
	}
	shared := keep.Path("shim")
	if !disk.Modified(shared).Equal(original) {
		if err := errors.Join(keep.CopyIn(self, shared, 0o755), keep.SetDate(shared, original)); err != nil {
			return err
		}
	}
	if err := keep.Remove(path); err != nil || keep.Link(shared, path) == nil {
		return err
	}
	return errors.Join(keep.CopyIn(self, path, 0o755), keep.SetDate(path, original)) // FAT has no links
}

// discardStaleBuild empties the build folder when a run starts with other
// flags or compilers than the last one, which no build system would notice.
func (in installer) discardStaleBuild() error {
	path := in.w.Keep.Path(fingerprintFile)
	last, _ := os.ReadFile(path) // there is none before the first run
	lastRun, lastPrint, known := strings.Cut(string(last), " ")
	if lastRun == in.Run {
		return nil
	}
	fingerprint := in.fingerprint()
	if known && lastPrint != fingerprint {
		fmt.Fprintln(in.w.Log, "The compiler or its flags have changed: building from scratch.")
		if err := errors.Join(in.w.Tree.Discard(), in.w.Linked().Discard(), in.w.Build.Make(), in.w.Keep.Remove(in.Journal), in.w.Keep.Remove(commonMarker)); err != nil {
			return err
		}
	}
	if err := compactJournal(in.w.Workspace); err != nil {
		return err
	}
	return in.w.Keep.WriteFile(path, []byte(in.Run+" "+fingerprint))
}

func (in installer) fingerprint() string {
	sum := sha256.New()
	fmt.Fprintln(sum, in.w.Languages(), in.Flags, in.LinkFlags, in.LinkedC, in.Skip, in.RustFlags, in.Hook, in.Recorder, in.Symbols, in.DeviceASan)
	for _, name := range []string{"CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS"} {
		fmt.Fprintf(sum, " %q", in.w.Env[name])
	}
	names := []string{"cc", "c++"}
	for _, variable := range compilerVariables {
		fmt.Fprintf(sum, " %q", in.Replaced[variable].Original)
		names = append(names, programName(in.w.Env[variable]))
	}
	for _, name := range names {
		if command := in.Shims[name].Command; command != nil {
			fmt.Fprintf(sum, " %q %d", command, disk.Modified(command[0]).UnixNano())
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

func programName(path string) string {
	if runtime.GOOS == "windows" {
		path = strings.ToLower(path) // Python, and so Meson, finds gcc.EXE
	}
	return strings.TrimSuffix(filepath.Base(path), ".exe")
}
