// Package host makes a machine fit for a cell, confirms that it is, and puts
// it back as it was.
//
// Only a workspace that may change the machine gets anything installed, set
// or mounted. Any other is told what is missing, and the command that gets it.
package host

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"example.com/specc/runner/internal/machine/hardware"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// MissingError is a tool that a cell needs and the machine lacks.
type MissingError struct {
	Tools []string
	// Remedy is the command that installs them, if one is known.
	Remedy string
}

func (e *MissingError) Error() string { return e.Text().String() }

// Text is the message, for package say.
func (e *MissingError) Text() say.Text {
	message := say.Sprintf("%s is not installed", strings.Join(e.Tools, ", "))
	if len(e.Tools) > 1 {
		message = say.Sprintf("%s are not installed", strings.Join(e.Tools, ", "))
	}
	if e.Remedy != "" {
		return say.Sprintf("%s; to install: %s", message, e.Remedy)
	}
	return message
}

// Mismatch says why this machine is not the cell's, or returns "". It does not
// look at the cell's container.
func Mismatch(ctx context.Context, w workspace.Workspace) string {
	return here(w).mismatch(ctx)
}

// Prepare provides the cell's toolchain, packages, kernel settings and filesystems.
func Prepare(ctx context.Context, w workspace.Workspace) error {
	return here(w).prepare(ctx)
}

// Environ returns the variables that the toolchain and the target imply. It
// leaves it to Check to complain of what is missing.
func Environ(ctx context.Context, w workspace.Workspace) (workspace.Additions, error) {
	m := here(w)
	err := m.environ(ctx)
	return m.Additions(), err
}

// Check confirms the cell's hardware, compilers and emulator, in a workspace that has Environ's variables.
func Check(ctx context.Context, w workspace.Workspace) error {
	return here(w).check(ctx)
}

// Ensure installs the programs that are missing. Where it may not or cannot,
// it returns a *MissingError.
func Ensure(ctx context.Context, w workspace.Workspace, programs ...string) error {
	return here(w).ensure(ctx, programs...)
}

// Install installs the packages that are missing. Where it may not, it names
// them in a note: what they provide may be there under another name.
func Install(ctx context.Context, w workspace.Workspace, packages plan.Packages) error {
	return here(w).installPackages(ctx, packages)
}

// Sysctl changes a kernel setting until Cleanup. A setting that the kernel
// lacks, or that the workspace may not change, is a note.
func Sysctl(ctx context.Context, w workspace.Workspace, name, value string) error {
	return here(w).sysctl(ctx, name, value)
}

// Cleanup undoes the cell's mounts and settings, and those that a killed job
// left behind. It works when ctx has ended, too.
func Cleanup(ctx context.Context, w workspace.Workspace) error {
	m := here(w)
	return errors.Join(m.discardPrefix(), m.cleanup(context.WithoutCancel(ctx)))
}

var systemNames = map[string]string{"linux": "Linux", "darwin": "macOS", "windows": "Windows"}

func (m *machine) mismatch(ctx context.Context) string {
	target := m.Cell.Target
	switch {
	case m.lacksWindowsGCC() && m.os == "linux":
		return "needs Windows; the target wine-x64 builds and tests for it on Linux"
	case target.OS != "" && target.OS != m.os:
		return fmt.Sprintf("needs %s; this machine runs %s", systemNames[target.OS], systemNames[m.os])
	case target.Arch != "" && target.Arch != m.arch:
		return fmt.Sprintf("needs an %s machine; this one is %s", target.Arch, m.arch)
	}
	return m.lacksHardware(ctx)
}

func (m *machine) lacksHardware(ctx context.Context) string {
	target := m.Cell.Target
	probe := hardware.Probe{Env: m.Env, OS: m.os, Root: m.top}
	if target.GPU != nil {
		if reason := probe.LacksGPU(ctx, *target.GPU); reason != "" {
			return reason
		}
	}
	if target.Cross != nil {
		return "" // the features are the emulator's to provide
	}
	return probe.LacksCPU(ctx, target.CPU)
}

func (m *machine) prepare(ctx context.Context) error {
	// The variables choose the tools that are looked for, and then show those that were installed.
	return inOrder(ctx, m.environ, m.undoAbandoned, m.provideMSYS2, m.installToolchain, m.installCellPackages, m.installCcache,
		m.trustCheckout, m.applySysctls, m.mountFilesystems, m.environ)
}

func (m *machine) check(ctx context.Context) error {
	target := m.Cell.Target
	if reason := m.lacksHardware(ctx); reason != "" {
		return say.Errorf("the target %s %s", say.Own(target.Name), reason)
	}
	if target.GPU != nil {
		m.Note("confirmed %s", say.Own(hardware.Describe(*target.GPU)))
	}
	if target.Cross != nil && len(target.CPU) > 0 {
		m.Note("the emulated CPU's features were not checked: %s", strings.Join(target.CPU, ", "))
	}
	if m.lacksWindowsGCC() {
		return say.Errorf("%s makes programs for Windows, and this machine's gcc does not; use the target wine-x64", say.Own(m.Cell.Toolchain.Name))
	}
	if target.OS != "" && target.OS != m.os {
		m.Note("this ran on %s, and not on %s", systemNames[m.os], systemNames[target.OS])
	}
	return inOrder(ctx, m.checkMSYS2, m.checkDeveloperEnvironment, m.checkCompilers, m.checkClangRuntime, m.ensureCrossTools, m.checkRust, m.checkGo)
}

func inOrder(ctx context.Context, stages ...func(context.Context) error) error {
	for _, stage := range stages {
		if err := stage(ctx); err != nil {
			return err
		}
	}
	return nil
}
