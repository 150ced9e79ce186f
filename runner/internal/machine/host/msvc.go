package host

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/say"
)

// visualStudio holds, by GOARCH, the component with the compiler, and its architecture as vcvarsall and clang name it.
var visualStudio = map[string]struct{ component, arch, processor string }{
	"386":   {"Microsoft.VisualStudio.Component.VC.Tools.x86.x64", "x86", "i686"},
	"amd64": {"Microsoft.VisualStudio.Component.VC.Tools.x86.x64", "x64", "x86_64"},
	"arm64": {"Microsoft.VisualStudio.Component.VC.Tools.ARM64", "arm64", "aarch64"},
}

// developerSettings is what vcvarsall.bat does to the variables.
type developerSettings struct {
	Variables map[string]string
	// Path and Behind are the folders that it adds at each end. Its CMake, Ninja and clang-cl are behind the job's.
	Path, Behind []string
}

var errNoVisualStudio = say.Error("no Visual Studio with C++ tools")

// developerEnvironment does what a Developer Command Prompt does, unless a
// step of the job has done so, perhaps for another architecture.
func (m *machine) developerEnvironment(ctx context.Context) error {
	// Without LIB, clang would put Visual Studio's libraries first, and among them is another UBSan.
	needsLIB := m.Family() == facts.Clang && m.Cell.Sanitize.Has("ubsan") && !m.inMSYS2()
	if m.os != "windows" || !m.Family().LikeCL() && !needsLIB {
		return nil
	}
	if arch := m.Cell.Target.BuildArch; arch != "" && m.Family() == facts.ClangCL {
		m.AddWords("CL", "--target="+visualStudio[arch].processor+"-pc-windows-msvc")
	}
	// Cells side by side would share one server for debug information, which ends with the cell that started it.
	m.SetDefault("_MSPDBSRV_ENDPOINT_", m.Cell.Slug())
	if m.variable("VCToolsInstallDir") != "" && m.Env.Has("cl") {
		return nil
	}
	settings, err := remembered(m, "msvc", func() (developerSettings, error) { return m.vcvarsall(ctx) })
	if errors.Is(err, errNoVisualStudio) {
		return nil // Check reports the missing compiler
	}
	for name, value := range settings.Variables {
		m.Env[m.spelling(name)] = value
	}
	// In front, because Git for Windows has a link.exe of its own.
	m.Env["PATH"] = strings.Join(slices.Concat(settings.Path, []string{m.Env["PATH"]}, settings.Behind), string(filepath.ListSeparator))
	return err
}

// checkDeveloperEnvironment catches a step's own, which the target's arch cannot change.
func (m *machine) checkDeveloperEnvironment(context.Context) error {
	target, got := m.Cell.Target, m.variable("VSCMD_ARG_TGT_ARCH")
	switch want := visualStudio[cmp.Or(target.BuildArch, m.arch)]; {
	case m.os != "windows" || !m.Family().LikeCL():
	case target.BuildArch != "" && got != "" && got != want.arch:
		return say.Errorf("the target %s is for %s, but Visual Studio's variables are already set for %s; take out the step that sets them", say.Own(target.Name), say.Own(want.arch), got)
	case target.BuildArch != "" && m.variable("VCToolsInstallDir") == "":
		return &MissingError{Tools: []string{"Visual Studio's component " + want.component}}
	}
	return nil
}

func (m *machine) vcvarsall(ctx context.Context) (developerSettings, error) {
	wanted := visualStudio[cmp.Or(m.Cell.Target.BuildArch, m.arch)]
	pair := wanted.arch
	if native := visualStudio[m.arch]; native != wanted {
		pair = native.arch + "_" + wanted.arch
	}
	vswhere := filepath.Join(m.variable("ProgramFiles(x86)"), "Microsoft Visual Studio", "Installer", "vswhere.exe")
	installation, _ := m.output(ctx, vswhere, "-latest", "-products", "*", "-requires", wanted.component, "-property", "installationPath", "-utf8")
	if installation == "" {
		return developerSettings{}, errNoVisualStudio
	}
	// A script and a variable, because cmd reads quotes unlike every other program.
	script := "@call \"%SPECC_VCVARS%\" " + pair + " 1>&2 || exit /b 1\r\n@set\r\n"
	if err := m.Scratch.WriteFile("vcvars.cmd", []byte(script)); err != nil {
		return developerSettings{}, err
	}
	var listing bytes.Buffer
	command := m.Command("cmd", "/d", "/u", "/c", `.\vcvars.cmd`) // /u: set prints UTF-16, whatever the code page
	command.Dir, command.Stdout, command.Stderr = m.Scratch.Path(), &listing, nil
	command.Env = m.Env.With("SPECC_VCVARS", filepath.Join(installation, "VC", "Auxiliary", "Build", "vcvarsall.bat"))
	if err := command.Run(ctx); err != nil {
		return developerSettings{}, say.Errorf("vcvarsall.bat %s of %s failed: %w", pair, installation, err)
	}
	return m.changedVariables(fromUTF16(listing.Bytes())), nil
}

// changedVariables reads the output of cmd's set.
func (m *machine) changedVariables(listing string) developerSettings {
	settings := developerSettings{Variables: map[string]string{}}
	for line := range strings.SplitSeq(listing, "\r\n") {
		name, value, ok := strings.Cut(line, "=")
		switch {
		case !ok || value == m.variable(name) || slices.Contains([]string{"", "PROMPT", "PWD", "SPECC_VCVARS"}, name):
		case name == "VCPKG_ROOT" && m.variable(name) != "": // it would be Visual Studio's own vcpkg
		case strings.EqualFold(name, "PATH"):
			before, end := strings.Split(m.Env["PATH"], ";"), &settings.Path
			for folder := range strings.SplitSeq(value, ";") {
				if !slices.Contains(before, folder) && folder != "" {
					*end = append(*end, folder)
				} else if folder == before[0] {
					end = &settings.Behind
				}
			}
		default:
			settings.Variables[name] = value
		}
	}
	return settings
}

func fromUTF16(data []byte) string {
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = binary.LittleEndian.Uint16(data[2*i:])
	}
	return string(utf16.Decode(units))
}
