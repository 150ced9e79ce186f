package buildsys

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/files/git"
	"example.com/specc/runner/internal/toolchain/launch"
	"example.com/specc/runner/internal/workspace"
)

// Environ returns the variables that make a step's own cargo, go or make act as
// the cell. The other functions of this package need a workspace that has them.
func Environ(_ context.Context, w workspace.Workspace) (workspace.Additions, error) {
	d := w.Draft()
	err := open(d.Workspace).environ(d)
	return d.Additions(), err
}

func (p *project) environ(d *workspace.Draft) error {
	if p.started().IsZero() {
		if err := d.Scratch.WriteFile(p.startMark(), nil); err != nil {
			return err
		}
	}
	shard := d.Cell.Shard
	d.Env["SPECC_SHARD_INDEX"], d.Env["SPECC_SHARD_COUNT"] = strconv.Itoa(max(1, shard.Index)), strconv.Itoa(max(1, shard.Count))
	if err := p.installLauncher(d); err != nil {
		return err
	}
	crossTools(d)
	if err := p.fenceGit(d); err != nil {
		return err
	}
	if d.Uses(facts.Rust) {
		cargoOf(p).environ(d)
	}
	if d.Uses(facts.Go) {
		goEnviron(d)
	}
	return nil
}

// fenceGit keeps git in the cell's folder from going on to the user's repository.
func (p *project) fenceGit(w *workspace.Draft) error {
	switch folder := filepath.Dir(w.Tree.Path()); {
	case p.InTree && !strings.Contains(w.Env["GIT_CEILING_DIRECTORIES"], folder):
		w.Env.Prepend("GIT_CEILING_DIRECTORIES", folder) // for a copy that has no .git
	case !p.InTree && !w.CI:
		return git.Fence(w.Env, folder, w.Keep.Sub("git"))
	}
	return nil
}

func (p *project) startMark() string { return p.w.Scratch.Path("build-started") }

// started is when the cell's first step began, by the clock that dates files.
func (p *project) started() time.Time {
	info, err := os.Stat(p.startMark())
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

func (p *project) launcher() launch.Launcher {
	return launch.Launcher{Folder: p.w.Keep.Sub("launch")}
}

// installLauncher makes $SPECC_LAUNCHER one word, since cargo and shells split it at blanks.
func (p *project) installLauncher(w *workspace.Draft) error {
	launcher := w.Extras().Launcher
	if len(launcher) == 0 || runtime.GOOS == "windows" {
		w.Env["SPECC_LAUNCHER"] = strings.Join(launcher, " ")
		return nil
	}
	cross := w.Cell.Target.Cross
	if err := p.launcher().Install(launcher, w.Env, cross != nil && cross.GoArch != runtime.GOARCH || w.ForWindows()); err != nil {
		return err
	}
	if w.ForWindows() {
		strip, _ := w.Env.LookPath(cross.Triple + "-strip") // nothing is stripped without it
		if err := p.launcher().ForWindows(w.Root, strip); err != nil {
			return err
		}
	}
	w.Env["SPECC_LAUNCHER"] = launch.Command
	if bin := p.launcher().Bin(); !strings.Contains(w.Env["PATH"], bin) {
		w.Env.Prepend("PATH", bin)
	}
	return nil
}

// crossTools keeps the machine's own archiver and libraries out of a cross build.
func crossTools(w *workspace.Draft) {
	cross := w.Cell.Target.Cross
	if cross == nil || w.Cell.Target.BuildArch != "" {
		return
	}
	for name, tool := range map[string]string{"AR": "ar", "RANLIB": "ranlib", "STRIP": "strip", "RC": "windres", "WINDRES": "windres"} {
		if program := cross.Triple + "-" + tool; w.Env.Has(program) {
			w.SetDefault(name, program)
		}
	}
	shared := "/usr/share/pkgconfig"
	if w.ForWindows() {
		shared = "/usr/" + cross.Triple + fedoraRoot + "/lib/pkgconfig" // the shared files lead to /usr/include
	}
	w.SetDefault("PKG_CONFIG_LIBDIR", "/usr/lib/"+cross.Triple+"/pkgconfig:/usr/"+cross.Triple+"/lib/pkgconfig:"+shared)
}

// systemOf names a GNU triple's operating system, as CMake does.
func systemOf(triple string) string {
	return map[string]string{"linux": "Linux", "windows": "Windows", "darwin": "Darwin", "freebsd": "FreeBSD", "": "Generic"}[facts.TripleOS(triple)]
}
