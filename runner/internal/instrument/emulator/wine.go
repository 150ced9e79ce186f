package emulator

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/internal/base/argv"
	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/machine/host"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/toolchain/identity"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

const (
	// These would ask for downloads, write to the desktop's menus, and wait after a crash.
	switchedOff = "mscoree,mshtml,winemenubuilder.exe,winedbg.exe="
	// What is left names a missing DLL and an overflow of the stack. Debian's script goes by the start.
	quiet = "-all,err+module,err+virtual,err+seh"

	// Wine would start a script without waiting for it, and report success. The build's DLLs are looked
	// for at each start, since a step may run what it has just linked. xvfb-run's display stays.
	// A test that clears its variables must not end up in ~/.wine.
	wineScript = `#!/bin/sh
[ -n "$WINEDLLOVERRIDES" ] || export %s
[ -d "$WINEPREFIX" ] || { echo "specc: Wine has no prefix after the cell; use specc shell" >&2; exit 126; }
program=$1
shift
if [ -f "$program.exe" ]; then program=$program.exe; fi
if [ -x "$program" ] && [ "$(command -p od -An -N2 -tx1 "$program")" != ' 4d 5a' ]; then exec "$program" "$@"; fi
[ "$DISPLAY" != %s ] || unset DISPLAY WAYLAND_DISPLAY
built=$(command -p find %s -name '*.dll' 2>/dev/null | command -p awk '{ sub("/[^/]*$", "") } !seen[$0]++ { printf "Z:%%s;", $0 }')
export WINEPATH="$built$WINEPATH"
exec %s "$program" "$@"
`
)

// wine gives a cell a prefix and a server of its own, so that cells share no
// registry and no fate. The server ends with the cell's other processes.
type wine struct {
	*workspace.Draft
	host.Wine
	// steady goes in front of Wine's programs.
	steady []string
}

// withoutRandomAddresses is empty where the kernel refuses, as in Docker. Wine needs a page at a fixed address, and
// Debian's has no preloader to reserve it. So once in some thousand starts, the heap is there first.
func withoutRandomAddresses(ctx context.Context, w workspace.Workspace) []string {
	setarch, err := w.Env.LookPath("setarch") // a test may clear its PATH
	if err == nil {
		_, err = w.Command(setarch, "-R", "true").Output(ctx)
	}
	if err != nil {
		return nil
	}
	return []string{setarch, "-R"}
}

func (w wine) configure(ctx context.Context) error {
	// A laptop's WINEPREFIX is its owner's, and not meant for tests.
	stated := w.CI && w.Env["WINEPREFIX"] != "" || slices.ContainsFunc(w.Cell.Env, func(v plan.Variable) bool { return v.Name == "WINEPREFIX" })
	if !stated {
		w.Env["WINEPREFIX"] = w.Prefix.Path()
		delete(w.Env, "WINEARCH")
	}
	w.SetDefault("WINEDEBUG", quiet)
	w.Env["WINEDLLOVERRIDES"] = joined(switchedOff, w.Env["WINEDLLOVERRIDES"])
	w.Env["WINEPATH"] = joined(w.Env["WINEPATH"], w.runtimeFolders(ctx))

	w.Added.Launcher = []string{w.Keep.Path("wine", "wine")}
	var settings []string
	for name := range strings.FieldsSeq("WINEPREFIX WINEDEBUG WINEDLLOVERRIDES WINEPATH") {
		settings = append(settings, name+"="+argv.Quote(w.Env[name]))
	}
	script := fmt.Sprintf(wineScript, strings.Join(settings, " "), argv.Quote(w.Env["DISPLAY"]), argv.Quote(w.Build.Path()), argv.Quote(slices.Concat(w.steady, []string{w.Program}, w.Emulator()[1:])...))
	if err := w.Keep.Write(w.Added.Launcher[0], []byte(script), 0o755); err != nil {
		return err
	}
	const state = "wine-started"
	if started, err := w.Load(state, new(bool)); started || err != nil || w.Purpose == workspace.Judging {
		return err
	}
	w.Progress("starting Wine")
	if !stated {
		if err := w.makePrefix(ctx); err != nil {
			return say.Errorf("cannot make a prefix for Wine: %w", err)
		}
	}
	if err := w.start(ctx); err != nil {
		return say.Errorf("Wine does not start: %w", err)
	}
	return w.Save(state, true)
}

func joined(lists ...string) string { return strings.Trim(strings.Join(lists, ";"), ";") }

// start keeps the server and Wine's services running. Started by a test, they would take a second and hold on to its output.
func (w wine) start(ctx context.Context) error {
	if w.Server == "" {
		return &host.MissingError{Tools: []string{"wineserver"}}
	}
	_ = w.quietly(ctx, w.Env, w.Server, "-p") // it fails for a stated prefix that has a server, or is yet to be made
	return w.quietly(ctx, w.Env, w.Program, "cmd", "/c", "exit")
}

// gcc is the command that knows MinGW's libraries, which clang uses too.
func (w wine) gcc() []string {
	if cc := identity.Command(w.Env, "CC"); cc != nil && facts.FamilyOf(cc[0]) == facts.GCC && w.Cell.Toolchain.CC != "" {
		return cc
	}
	name := w.Cell.Target.Cross.Triple + "-gcc"
	if w.Env.Has(name + "-posix") {
		name += "-posix"
	}
	return []string{name}
}

// runtimeFolders lists the folders with the compiler's DLLs. Only Debian has them beside the libraries.
func (w wine) runtimeFolders(ctx context.Context) string {
	answer, _ := w.Command(append(w.gcc(), "-print-search-dirs")...).Output(ctx) // Go needs no compiler
	_, libraries, _ := strings.Cut(answer, "libraries: =")
	folders := filepath.SplitList(libraries)
	for _, prefix := range slices.Concat(filepath.SplitList(w.Env["CMAKE_PREFIX_PATH"]), []string{w.Expand(w.Cell.Toolchain.Root) + "/" + w.Cell.Target.Cross.Triple}) {
		folders = append(folders, filepath.Join(w.Abs(prefix), "lib"))
	}
	var found []string
	for _, folder := range folders {
		for _, each := range []string{filepath.Clean(folder), filepath.Join(folder, "..", "bin")} {
			if disk.Exists(each) && !slices.Contains(found, "Z:"+each) {
				found = append(found, "Z:"+each)
			}
		}
	}
	return joined(found...)
}
