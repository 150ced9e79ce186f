package host

import (
	"context"
	"slices"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/plan"
)

func (m *machine) installCellPackages(ctx context.Context) error {
	if err := m.installPackages(ctx, m.Cell.Packages); err != nil {
		return err
	}
	m.installGCCRuntimes(ctx)
	return context.Cause(ctx)
}

// installGCCRuntimes is for Fedora's family, whose gcc comes without them. The sanitizer's probe judges the outcome.
func (m *machine) installGCCRuntimes(ctx context.Context) {
	pm, _ := m.manager()
	if pm.name != "dnf" || !m.MayChangeMachine || m.Family().IsClang() || m.toolchainRoot() != "" || m.Uses(facts.Rust) {
		return
	}
	var runtimes []string
	for _, name := range []string{"asan", "lsan", "tsan", "ubsan"} {
		if m.Cell.Sanitize.Has(name) {
			runtimes = append(runtimes, "lib"+name)
		}
	}
	if err := m.install(ctx, pm, m.absent(ctx, pm, runtimes)); err != nil {
		m.Note("%v", err)
	}
}

func (m *machine) installPackages(ctx context.Context, packages plan.Packages) error {
	names, err := m.systemPackages(packages)
	if err != nil {
		return err
	}
	pm, installed := m.manager()
	switch {
	case len(names) == 0 || !installed:
		m.noteOtherLists(packages)
	case m.MayChangeMachine:
		if err := m.install(ctx, pm, m.absent(ctx, pm, names)); err != nil {
			return err
		}
	default:
		if absent := m.absent(ctx, pm, names); len(absent) > 0 {
			m.Note("%v", &MissingError{slices.DeleteFunc(slices.Clone(absent), isOption), m.installCommand(pm, absent)})
		}
	}
	return m.installPip(ctx, m.Words(packages.Pip))
}

func listOf(packages plan.Packages, manager string) []plan.Text {
	return map[string][]plan.Text{
		"apt": packages.Apt, "apk": packages.Apk, "dnf": packages.Dnf, "pacman": packages.Pacman, "brew": packages.Brew, "choco": packages.Choco,
	}[manager]
}

// noteOtherLists names the packages that are for this operating system, but not for this machine's manager.
func (m *machine) noteOtherLists(packages plan.Packages) {
	pm, installed := m.manager()
	for _, other := range managers {
		switch names := strings.Join(m.Words(listOf(packages, other.name)), ", "); {
		case other.os != m.os || names == "":
		case installed:
			m.Note("`packages` has no list for %s, and those for %s were neither checked nor installed: %s", say.Own(pm.name), say.Own(other.name), names)
		default:
			m.Note("this machine has no %s, so these were neither checked nor installed: %s", say.Own(other.name), names)
		}
	}
}

// systemPackages returns the list that is meant for this machine's manager.
func (m *machine) systemPackages(packages plan.Packages) ([]string, error) {
	var names []string
	pm, _ := m.manager()
	for _, item := range listOf(packages, pm.name) {
		words := strings.Fields(m.Text(item))
		// An option can make a package manager run any command as root, and so can a package at an address.
		addsAddress := strings.Count(m.Text(item), "://") > strings.Count(string(item), "://")
		if strings.Contains(string(item), "${{") && (addsAddress || slices.ContainsFunc(words, isOption)) {
			return nil, say.Errorf("packages: %s must give names of packages, not %q", item, m.Text(item))
		}
		names = append(names, words...)
	}
	return names, nil
}

func (m *machine) installPip(ctx context.Context, requirements []string) error {
	if len(requirements) == 0 {
		return nil
	}
	python := "python3"
	if m.os == "windows" {
		python = "python"
	}
	pip := func(options ...string) proc.Command {
		return m.Command(slices.Concat([]string{python, "-m", "pip", "install"}, options, requirements)...)
	}
	// Distributions guard their Python. That is for the owner of a laptop to override.
	unguarded := m.Env.With("PIP_BREAK_SYSTEM_PACKAGES", "1")
	trial, install := pip("--dry-run", "--no-index"), pip()
	trial.Env = unguarded
	if m.CI {
		install.Env = unguarded
	}
	if _, err := trial.Output(ctx); err == nil {
		return nil
	}
	if !m.MayChangeMachine {
		m.Note("Python packages are missing; to install: %s", install)
		return nil
	}
	if _, err := m.output(ctx, python, "-m", "pip", "--version"); err != nil {
		if err := m.ensure(ctx, "pip3"); err != nil {
			return err
		}
	}
	m.Progress("installing " + strings.Join(requirements, " "))
	if err := m.exclusively(ctx, func() error { return m.run(ctx, install) }); err != nil {
		return say.Errorf("could not install %s: %w", strings.Join(requirements, " "), err)
	}
	return nil
}

// installCcache never fails a cell, which is only slower without. MSVC's
// default debug format cannot be cached, and MSYS2 has a ccache of its own.
func (m *machine) installCcache(ctx context.Context) error {
	if m.CI && m.compilesC() && !m.Family().LikeCL() && m.Cell.Toolchain.MSYS2 == "" && m.On.Cache {
		if err := m.ensure(ctx, "ccache"); err != nil {
			m.Note("compiles are not cached: %v", err)
		}
	}
	return context.Cause(ctx)
}
