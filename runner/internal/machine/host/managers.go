package host

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"example.com/specc/internal/base/argv"
	"example.com/specc/runner/internal/say"
)

// manager is a package manager of an operating system.
type manager struct {
	name    string
	os      string
	install []string
	root    bool
	// list prints the installed packages, a line each, and names reads such a line.
	list  []string
	names func(line string) []string
	// queries are for a manager without a list. Given a name, one of them succeeds if that is installed.
	queries [][]string
}

// Of several that a machine has, the first counts.
var managers = []manager{
	{
		name: "apt", os: "linux", root: true, install: []string{"apt-get", "install", "-y"},
		list:  []string{"dpkg-query", "--show", "--showformat", `${db:Status-Status}|${Package}|${Architecture}|${Version}|${Provides}\n`},
		names: debianNames,
	},
	likeDnf("dnf"), likeDnf("dnf5"), likeDnf("microdnf"), likeDnf("tdnf"), likeDnf("yum"),
	{name: "apk", os: "linux", root: true, install: []string{"apk", "add"}, queries: [][]string{{"apk", "info", "-e"}}},
	{name: "pacman", os: "linux", root: true, install: []string{"pacman", "-S", "--needed", "--noconfirm"}, queries: [][]string{{"pacman", "-T"}}},
	{name: "brew", os: "darwin", install: []string{"brew", "install"}, list: []string{"brew", "list", "-1"}, names: strings.Fields},
	{
		name: "choco", os: "windows", install: []string{"choco", "install", "-y", "--no-progress"},
		list:  []string{"choco", "list", "--limit-output"},
		names: func(line string) []string { return strings.Split(strings.ToLower(line), "|")[:1] },
	},
}

func likeDnf(program string) manager {
	return manager{
		name: "dnf", os: "linux", root: true, install: []string{program, "install", "-y"},
		queries: [][]string{{"rpm", "-q"}, {"rpm", "-q", "--whatprovides"}},
	}
}

// debianNames gives the ways to ask apt for an installed package.
func debianNames(line string) []string {
	fields := strings.Split(line, "|")
	if len(fields) != 5 || fields[0] != "installed" {
		return nil
	}
	name := fields[1]
	names := []string{name, name + ":" + fields[2], name + "=" + fields[3]}
	for provided := range strings.SplitSeq(fields[4], ", ") {
		virtual, _, _ := strings.Cut(provided, " ")
		names = append(names, virtual)
	}
	return names
}

// manager returns the machine's package manager. Where none is installed, it
// is the system's usual one.
func (m *machine) manager() (found manager, installed bool) {
	for _, candidate := range slices.Backward(managers) {
		if has := candidate.os == m.os && m.Env.Has(candidate.install[0]); has || candidate.os == m.os && !installed {
			found, installed = candidate, has
		}
	}
	return found, installed
}

// absent returns the packages that are not installed. When in doubt, that is all.
func (m *machine) absent(ctx context.Context, pm manager, packages []string) []string {
	listed := map[string]bool{}
	if pm.list != nil && len(packages) > 0 {
		listing, _ := m.output(ctx, pm.list...) // installing shows what is wrong with the manager
		for line := range strings.Lines(listing) {
			for _, name := range pm.names(strings.TrimSpace(line)) {
				listed[name] = true
			}
		}
	}
	absent := slices.DeleteFunc(slices.Clone(packages), func(name string) bool {
		return listed[name] || isOption(name) || slices.ContainsFunc(pm.queries, func(query []string) bool {
			_, err := m.output(ctx, slices.Concat(query, []string{name})...)
			return err == nil
		})
	})
	if len(absent) > 0 && slices.ContainsFunc(packages, isOption) {
		return packages // an option may belong to the word before or after it
	}
	return absent
}

func isOption(word string) bool { return strings.HasPrefix(word, "-") }

// installCommand is what a user would type to install packages. A Linux with no manager may be of any family.
func (m *machine) installCommand(pm manager, packages []string) string {
	if pm.os == "linux" && !m.Env.Has(pm.install[0]) {
		return ""
	}
	if pm.root {
		return m.typedAsRoot(slices.Concat(pm.install, packages)...)
	}
	return argv.Quote(slices.Concat(pm.install, packages)...)
}

// installing lets one cell at a time run a package manager. They lock their
// own databases, but fail where they could wait.
var installing sync.Mutex

func (m *machine) install(ctx context.Context, pm manager, packages []string) error {
	if len(packages) == 0 {
		return nil
	}
	m.Progress("installing " + strings.Join(packages, " "))
	command := slices.Concat(pm.install, packages)
	attempt := func() error { return m.run(ctx, m.Command(command...)) }
	switch {
	case pm.name == "apt":
		attempt = func() error { return m.aptInstall(ctx, packages) }
	case pm.name == "pacman" && m.mayUpgrade():
		command[1] = "-Syu"
		fallthrough
	case pm.root:
		attempt = func() error { return m.runAsRoot(ctx, command...) }
	}
	err := m.exclusively(ctx, attempt)
	if errors.Is(err, errNoRoot) {
		err = say.Errorf("%w; as root, run: %s", err, argv.Quote(command...))
	} else if err != nil && pm.name == "pacman" && !m.mayUpgrade() {
		err = say.Errorf("%w; if its index is out of date, run `pacman -Syu`, which upgrades the whole machine", err)
	}
	if err != nil {
		return say.Errorf("could not install %s: %w", strings.Join(packages, ", "), err)
	}
	return nil
}

// mayUpgrade holds for a job's container, and for a system that has never had an index.
// Arch supports no new index without an upgrade of everything, which on a lasting machine is its owner's to do.
func (m *machine) mayUpgrade() bool {
	indexes, _ := filepath.Glob(m.system("var/lib/pacman/sync/*.db")) // the pattern is sound
	return m.CI && m.Cell.Target.Container != nil || len(indexes) == 0
}

// exclusively retries an installation, while no other cell installs anything.
func (m *machine) exclusively(ctx context.Context, attempt func() error) error {
	return m.retry(ctx, func() error {
		installing.Lock()
		defer installing.Unlock()
		return attempt()
	})
}
