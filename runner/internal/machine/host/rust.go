package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"example.com/specc/internal/base/argv"
	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/toolchain/identity"
	"example.com/specc/runner/plan"
)

// rustChannel is the rustup toolchain that the cell asks for, or "" for any.
func (m *machine) rustChannel() string {
	if m.Cell.Toolchain.Rust == plan.Installed {
		return ""
	}
	return m.Cell.Toolchain.Rust
}

func (m *machine) cargoHome() string {
	return cmp.Or(m.Env["CARGO_HOME"], filepath.Join(m.home(), ".cargo"))
}

func (m *machine) rustEnviron(ctx context.Context) {
	channel := m.rustChannel()
	if channel == "" {
		return
	}
	m.Env["RUSTUP_TOOLCHAIN"] = channel
	if !identity.Numbered(channel) {
		return
	}
	// rustup would download 1.85.0 even where its stable is that very version.
	m.Env["RUSTUP_TOOLCHAIN"], _ = remembered(m, "rust", func() (string, error) {
		for _, name := range []string{channel, "stable"} {
			m.Env["RUSTUP_TOOLCHAIN"] = name
			if version, err := m.rustVersion(ctx); err == nil && identity.IsRustChannel(version, channel) {
				return name, nil
			}
		}
		return channel, &MissingError{} // for Check to report
	})
}

// rustc asks the compiler that the project will get, without letting rustup download one.
func (m *machine) rustc(ctx context.Context, args ...string) (string, error) {
	command := m.inProject(append([]string{"rustc"}, args...)...)
	command.Env = m.Env.With("RUSTUP_AUTO_INSTALL", "0")
	return command.Output(ctx)
}

// inProject runs a command where rust-toolchain.toml and go.mod apply.
func (m *machine) inProject(args ...string) proc.Command {
	command := m.Command(args...)
	if folder := m.projectFolder(); disk.Exists(folder) {
		command.Dir = folder
	}
	return command
}

func (m *machine) rustVersion(ctx context.Context) (string, error) {
	banner, err := m.rustc(ctx, "--version")
	version, _, _ := strings.Cut(strings.TrimPrefix(banner, "rustc "), " ")
	return version, err
}

// rustPart is something that rustup adds to a toolchain.
type rustPart struct {
	kind, name string
	proof      string // a glob under the sysroot
	// optional parts have a stand-in: the prebuilt std, or the system's LLVM tools.
	optional bool
}

func (p rustPart) command(channel string) []string {
	if channel == "" {
		return []string{"rustup", p.kind, "add", p.name}
	}
	return []string{"rustup", p.kind, "add", "--toolchain", channel, p.name}
}

func (m *machine) missingRustParts(ctx context.Context) []rustPart {
	cell := m.Cell
	sysroot, _ := m.rustc(ctx, "--print", "sysroot") // without it, every part is missing
	var missing []rustPart
	need := func(part rustPart) {
		if found, _ := filepath.Glob(filepath.Join(sysroot, part.proof)); len(found) == 0 {
			missing = append(missing, part)
		}
	}
	if cross := cell.Target.Cross; cross != nil && cross.RustTarget != "" {
		need(rustPart{"target", cross.RustTarget, "lib/rustlib/" + cross.RustTarget + "/lib", false})
	}
	miri := facts.AnySanitizer(cell.Sanitize.Has, facts.Interpreter.Is)
	if miri {
		need(rustPart{"component", "miri", "bin/cargo-miri*", false})
	}
	if miri || facts.AnySanitizer(cell.Sanitize.Has, facts.Sanitizer.RebuildsStd) {
		need(rustPart{"component", "rust-src", "lib/rustlib/src/rust/library", !miri})
	}
	if m.On.Coverage {
		need(rustPart{"component", "llvm-tools", "lib/rustlib/*/bin/llvm-cov*", true})
	}
	return missing
}

func (m *machine) installRust(ctx context.Context) error {
	if !m.Uses(facts.Rust) {
		return nil
	}
	if err := m.installRustToolchain(ctx); err != nil {
		return err
	}
	for _, part := range m.missingRustParts(ctx) {
		err := m.rustup(ctx, part.command(m.Env["RUSTUP_TOOLCHAIN"])...)
		if err != nil && !part.optional {
			return say.Errorf("could not install Rust's %s: %w", part.name, err)
		} else if err != nil {
			m.Note("could not install Rust's %s: %v", part.name, err)
		}
	}
	return nil
}

func (m *machine) installRustToolchain(ctx context.Context) error {
	channel := m.rustChannel()
	if version, err := m.rustVersion(ctx); err == nil && identity.IsRustChannel(version, channel) {
		return nil
	}
	m.Progress("installing Rust")
	if !m.Env.Has("rustup") {
		if err := m.installRustup(ctx); err != nil {
			return say.Errorf("could not install rustup: %w", err)
		}
	}
	install := []string{"rustup", "toolchain", "install", "--profile", "minimal", "--no-self-update"}
	if channel != "" {
		install = append(install, channel)
	} else if !m.hasRustToolchainFile() {
		install = append(install, "stable")
	}
	if err := m.rustup(ctx, install...); err != nil {
		return say.Errorf("could not install Rust %s: %w", cmp.Or(channel, "for this project"), err)
	}
	return nil
}

func (m *machine) hasRustToolchainFile() bool {
	for _, folder := range []string{m.inProject().Dir, m.Root} {
		if disk.Exists(folder, "rust-toolchain.toml") || disk.Exists(folder, "rust-toolchain") {
			return true
		}
	}
	return false
}

func (m *machine) rustup(ctx context.Context, args ...string) error {
	return m.exclusively(ctx, func() error { return m.run(ctx, m.inProject(args...)) })
}

func (m *machine) installRustup(ctx context.Context) error {
	url, name := "https://sh.rustup.rs", "rustup-init.sh"
	if m.os == "windows" {
		url, name = "https://win.rustup.rs/"+processors[m.arch], "rustup-init.exe"
	}
	installer, err := m.download(ctx, url, name)
	if err == nil {
		err = m.Scratch.Chmod(installer, 0o755)
	}
	if err == nil {
		err = m.rustup(ctx, installer, "-y", "--no-modify-path", "--profile", "minimal", "--default-toolchain", "none")
	}
	// In front, because a distribution's cargo knows nothing of toolchains.
	m.search("PATH", filepath.Join(m.cargoHome(), "bin"))
	return err
}

func (m *machine) rustupRemedy() string {
	channel := cmp.Or(m.rustChannel(), "stable")
	switch {
	case m.Env.Has("rustup"):
		return "rustup toolchain install " + channel
	case m.os == "windows":
		return "winget install Rustlang.Rustup; rustup toolchain install " + channel
	}
	return "curl -sSf https://sh.rustup.rs | sh -s -- --default-toolchain " + channel
}

func (m *machine) checkRust(ctx context.Context) error {
	if !m.Uses(facts.Rust) {
		return nil
	}
	channel := m.rustChannel()
	name := strings.TrimSpace("Rust " + channel)
	version, err := m.rustVersion(ctx)
	if err != nil {
		return errors.Join(context.Cause(ctx), &MissingError{[]string{name}, m.rustupRemedy()})
	}
	if !identity.IsRustChannel(version, channel) {
		return &MissingError{[]string{fmt.Sprintf("%s (rustc is %s)", name, version)}, m.rustupRemedy()}
	}
	for _, part := range m.missingRustParts(ctx) {
		if !part.optional {
			return &MissingError{[]string{"Rust's " + part.kind + " " + part.name}, argv.Quote(part.command(m.Env["RUSTUP_TOOLCHAIN"])...)}
		}
	}
	return nil
}
