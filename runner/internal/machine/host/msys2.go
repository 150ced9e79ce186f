package host

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/internal/base/argv"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/plan"
)

// msys2Environments holds, by MSYSTEM, how the names of its packages begin, and its processor.
var msys2Environments = map[string]struct{ packages, processor string }{
	"UCRT64":     {"mingw-w64-ucrt-x86_64", "x86_64"},
	"MINGW64":    {"mingw-w64-x86_64", "x86_64"},
	"MINGW32":    {"mingw-w64-i686", "i686"},
	"CLANG64":    {"mingw-w64-clang-x86_64", "x86_64"},
	"CLANGARM64": {"mingw-w64-clang-aarch64", "aarch64"},
}

// msys2Tools holds the packages of each build system. Those of the image would find the image's libraries.
var msys2Tools = map[string]string{
	"cmake": "cmake:p ninja:p pkgconf:p", "meson": "meson:p pkgconf:p", "autotools": "autotools:p make pkgconf:p", "make": "make pkgconf:p",
}

func (m *machine) inMSYS2() bool { return m.os == "windows" && m.Cell.Toolchain.MSYS2 != "" }

// msys2Root is where the cell's MSYS2 is installed, if anywhere.
func (m *machine) msys2Root() string {
	if !m.inMSYS2() {
		return ""
	}
	drive := m.variable("SystemDrive") + string(filepath.Separator)
	// msys2/setup-msys2, GitHub's images and MSYS2's installer, and Chocolatey.
	for _, root := range []string{m.variable("MSYS2_ROOT"), filepath.Join(m.variable("RUNNER_TEMP"), "msys64"), filepath.Join(drive, "msys64"), filepath.Join(drive, "tools", "msys64")} {
		if filepath.IsAbs(root) && disk.Exists(root, "usr", "bin", "pacman.exe") {
			return root
		}
	}
	return ""
}

func (m *machine) msys2Prefix() string {
	if root := m.msys2Root(); root != "" {
		return filepath.Join(root, strings.ToLower(m.Cell.Toolchain.MSYS2))
	}
	return ""
}

// msys2Environ does what MSYS2's login shell does, and keeps the rest of PATH.
func (m *machine) msys2Environ() {
	root, name := m.msys2Root(), m.Cell.Toolchain.MSYS2
	if root == "" {
		return
	}
	environment, prefix := msys2Environments[name], "/"+strings.ToLower(name)
	m.Env["MSYSTEM"], m.Env["MINGW_PACKAGE_PREFIX"], m.Env["MSYSTEM_CARCH"] = name, environment.packages, environment.processor
	for _, start := range []string{"MSYSTEM_", "MINGW_"} {
		m.Env[start+"PREFIX"], m.Env[start+"CHOST"] = prefix, environment.processor+"-w64-mingw32"
	}
	m.SetDefault("CONFIG_SITE", "/etc/config.site")
	m.SetDefault("ACLOCAL_PATH", prefix+"/share/aclocal:/usr/share/aclocal")
	m.SetDefault("MSYS2_PATH_TYPE", "inherit")
	m.SetDefault("CHERE_INVOKING", "1")
	// Even if they are on PATH already: further back, another gcc's DLLs would be loaded.
	m.Env.Prepend("PATH", filepath.Join(m.msys2Prefix(), "bin"), filepath.Join(root, "usr", "bin"))
}

func (m *machine) pacman(args ...string) []string {
	return append([]string{filepath.Join(m.msys2Root(), "usr", "bin", "pacman.exe")}, args...)
}

// msys2Names spells NAME:p as the package of the cell's environment, as pacboy does.
func (m *machine) msys2Names(words []string) (names []string) {
	for _, word := range words {
		if name, own := strings.CutSuffix(word, ":p"); own {
			word = msys2Environments[m.Cell.Toolchain.MSYS2].packages + "-" + name
		}
		names = append(names, word)
	}
	return names
}

// The index stays as it is. MSYS2 keeps old packages, and a newer index would allow a partial upgrade.
func (m *machine) msys2Install(names []string) []string {
	return m.pacman(append([]string{"-S", "--needed", "--noconfirm"}, names...)...)
}

func (m *machine) msys2Compiler() []string {
	return m.msys2Names([]string{m.Cell.Toolchain.Family + ":p"})
}

// provideMSYS2 installs MSYS2, and in it the compiler, the build system and the cell's packages.
func (m *machine) provideMSYS2(ctx context.Context) error {
	if !m.inMSYS2() {
		return nil
	}
	if m.msys2Root() == "" && m.MayChangeMachine {
		if err := m.installPackages(ctx, plan.Packages{Choco: []plan.Text{"msys2"}}); err != nil {
			return err
		}
	}
	if m.msys2Root() == "" {
		return nil // Check says so
	}
	m.msys2Environ()
	wanted := strings.Fields(msys2Tools[m.Cell.Project.System])
	for _, item := range m.Cell.Packages.Msys2 {
		words := strings.Fields(m.Text(item))
		if slices.ContainsFunc(words, isOption) {
			return say.Errorf("packages: msys2 takes names of packages, not %q", m.Text(item))
		}
		wanted = append(wanted, words...)
	}
	wanted = slices.Concat(m.msys2Compiler(), m.msys2Names(wanted))
	listing, err := m.output(ctx, m.pacman(append([]string{"-T"}, wanted...)...)...) // it fails when it has something to list
	absent := strings.Fields(listing)
	if len(absent) == 0 {
		return err
	}
	if !m.MayChangeMachine {
		m.Note("%v", &MissingError{absent, argv.Quote(m.msys2Install(absent)...)})
		return nil
	}
	m.Progress("installing " + strings.Join(absent, " "))
	if err := m.exclusively(ctx, func() error { return m.run(ctx, m.Command(m.msys2Install(absent)...)) }); err != nil {
		return errors.Join(&MissingError{Tools: absent}, err)
	}
	return m.environ(ctx)
}

// checkMSYS2 keeps the gcc that the machine has elsewhere from passing for the environment's.
func (m *machine) checkMSYS2(context.Context) error {
	switch {
	case !m.inMSYS2():
	case m.msys2Root() == "":
		return &MissingError{[]string{"MSYS2 (set MSYS2_ROOT if it is in an unusual place)"}, "choco install -y msys2"}
	case !disk.Exists(m.msys2Prefix(), "bin", m.Cell.Toolchain.Family+".exe"):
		return &MissingError{m.msys2Compiler(), argv.Quote(m.msys2Install(m.msys2Compiler())...)}
	}
	return nil
}
