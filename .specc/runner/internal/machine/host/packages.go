package host

import (
	"context"
	"slices"
	"strings"

	"example.com/specc/runner/base/facts"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/plan"
)

func (m *machine) installCellPackages(ctx context.Context) error {
	return m.installPackages(ctx, m.Cell.Packages)
}

func (m *machine) installPackages(ctx context.Context, packages plan.Packages) error {
	names, err := m.systemPackages(packages)
	if err != nil {
		return err
	}
	pm, installed := m.manager()
	switch {
	case len(names) == 0:
	case !installed || pm.list == nil:
		m.Note("this machine's package manager is not the spec's, so these were neither checked nor installed: %s", strings.Join(names, ", "))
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

// systemPackages returns the list that is meant for this operating system.
func (m *machine) systemPackages(packages plan.Packages) ([]string, error) {
	var names []string
	for _, item := range map[string][]plan.Text{"linux": packages.Apt, "darwin": packages.Brew, "windows": packages.Choco}[m.os] {
		words := strings.Fields(m.Text(item))
		// An option can make a package manager run any command as root.
		if strings.Contains(string(item), "${{") && slices.ContainsFunc(words, isOption) {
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
// default debug format cannot be cached.
func (m *machine) installCcache(ctx context.Context) error {
	if m.CI && m.compilesC() && m.Family() != facts.MSVC && m.On.Cache {
		if err := m.ensure(ctx, "ccache"); err != nil {
			m.Note("compiles are not cached: %v", err)
		}
	}
	return context.Cause(ctx)
}
