package buildsys

import (
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"example.com/specc/runner/internal/files/git"
	"example.com/specc/runner/internal/toolchain/launch"
	"example.com/specc/runner/internal/workspace"
)

// Environ sets the variables that make a step's own cargo, go or make act as
// the cell. Calling it again changes nothing.
func Environ(w *workspace.Workspace) error {
	p := open(w)
	if p.started().IsZero() {
		if err := w.Scratch.WriteFile(p.startMark(), nil); err != nil {
			return err
		}
	}
	shard := w.Cell.Shard
	w.Env["SPECC_SHARD_INDEX"], w.Env["SPECC_SHARD_COUNT"] = strconv.Itoa(max(1, shard.Index)), strconv.Itoa(max(1, shard.Count))
	if err := p.installLauncher(); err != nil {
		return err
	}
	p.crossTools()
	if err := p.fenceGit(); err != nil {
		return err
	}
	if p.system != nil {
		p.system.environ()
	}
	if w.Cell.Toolchain.Rust != "" && p.name != "cargo" {
		newCargo(p).environ()
	}
	if w.Cell.Toolchain.Go != "" && p.name != "go" {
		newGo(p).environ()
	}
	return nil
}

// fenceGit keeps git in the cell's folder from going on to the user's repository.
func (p *project) fenceGit() error {
	w := p.w
	switch folder := filepath.Dir(w.Tree.Path()); {
	case p.inTree && !strings.Contains(w.Env["GIT_CEILING_DIRECTORIES"], folder):
		w.Env.Prepend("GIT_CEILING_DIRECTORIES", folder) // for a copy that has no .git
	case !p.inTree && !w.CI:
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

func (p *project) setDefault(name, value string) {
	if p.w.Env[name] == "" {
		p.w.Env[name] = value
	}
}

func (p *project) launcher() launch.Launcher {
	return launch.Launcher{Folder: p.w.Keep.Sub("launch")}
}

// launcherWords falls back on the emulator, which a build needs too: for
// generators, probes and the discovery of tests.
func (p *project) launcherWords() []string {
	if cross := p.w.Cell.Target.Cross; cross != nil && len(p.w.Extras.Launcher) == 0 {
		return p.w.Words(cross.Emulator)
	}
	return p.w.Extras.Launcher
}

// installLauncher makes $SPECC_LAUNCHER one word, since cargo and shells split it at blanks.
func (p *project) installLauncher() error {
	w, launcher := p.w, p.launcherWords()
	if len(launcher) == 0 || runtime.GOOS == "windows" {
		w.Env["SPECC_LAUNCHER"] = strings.Join(launcher, " ")
		return nil
	}
	cross := w.Cell.Target.Cross
	if err := p.launcher().Install(launcher, w.Env, cross != nil && cross.GoArch != runtime.GOARCH); err != nil {
		return err
	}
	w.Env["SPECC_LAUNCHER"] = launch.Command
	if bin := p.launcher().Bin(); !strings.Contains(w.Env["PATH"], bin) {
		w.Env.Prepend("PATH", bin)
	}
	return nil
}

// crossTools keeps the machine's own archiver and libraries out of a cross build.
func (p *project) crossTools() {
	cross := p.w.Cell.Target.Cross
	if cross == nil {
		return
	}
	for name, tool := range map[string]string{"AR": "ar", "RANLIB": "ranlib", "STRIP": "strip"} {
		if program := cross.Triple + "-" + tool; p.w.Env.Has(program) {
			p.setDefault(name, program)
		}
	}
	p.setDefault("PKG_CONFIG_LIBDIR", "/usr/lib/"+cross.Triple+"/pkgconfig:/usr/"+cross.Triple+"/lib/pkgconfig:/usr/share/pkgconfig")
}

// systemOf names a GNU triple's operating system, as CMake does.
func systemOf(triple string) string {
	for _, part := range strings.Split(triple, "-")[1:] {
		for prefix, name := range map[string]string{"linux": "Linux", "mingw": "Windows", "windows": "Windows", "darwin": "Darwin", "freebsd": "FreeBSD"} {
			if strings.HasPrefix(part, prefix) {
				return name
			}
		}
	}
	return "Generic"
}
