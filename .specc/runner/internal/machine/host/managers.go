package host

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"example.com/specc/runner/base/argv"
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
}

// A spec lists packages for apt, brew and choco. The others only install specc's own tools.
var managers = []manager{
	{
		name: "apt", os: "linux", root: true, install: []string{"apt-get", "install", "-y"},
		list:  []string{"dpkg-query", "--show", "--showformat", `${db:Status-Status}|${Package}|${Architecture}|${Version}|${Provides}\n`},
		names: debianNames,
	},
	{name: "dnf", os: "linux", root: true, install: []string{"dnf", "install", "-y"}},
	{name: "apk", os: "linux", root: true, install: []string{"apk", "add"}},
	{name: "pacman", os: "linux", root: true, install: []string{"pacman", "-S", "--needed", "--noconfirm"}},
	{name: "brew", os: "darwin", install: []string{"brew", "install"}, list: []string{"brew", "list", "-1"}, names: strings.Fields},
	{
		name: "choco", os: "windows", install: []string{"choco", "install", "-y", "--no-progress"},
		list:  []string{"choco", "list", "--limit-output"},
		names: func(line string) []string { return strings.Split(strings.ToLower(line), "|")[:1] },
	},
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
	if pm.list == nil || len(packages) == 0 {
		return packages
	}
	listing, _ := m.output(ctx, pm.list...) // installing shows what is wrong with the manager
	present := map[string]bool{}
	for line := range strings.Lines(listing) {
		for _, name := range pm.names(strings.TrimSpace(line)) {
			present[name] = true
		}
	}
	absent := slices.DeleteFunc(slices.Clone(packages), func(name string) bool { return present[name] || isOption(name) })
	if len(absent) > 0 && slices.ContainsFunc(packages, isOption) {
		return packages // an option may belong to the word before or after it
	}
	return absent
}

func isOption(word string) bool { return strings.HasPrefix(word, "-") }

// installCommand is what a user would type to install packages.
func (m *machine) installCommand(pm manager, packages []string) string {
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
	case pm.root:
		attempt = func() error { return m.runAsRoot(ctx, command...) }
	}
	err := m.exclusively(ctx, attempt)
	if errors.Is(err, errNoRoot) {
		err = say.Errorf("%w; as root, run: %s", err, argv.Quote(command...))
	}
	if err != nil {
		return say.Errorf("could not install %s: %w", strings.Join(packages, ", "), err)
	}
	return nil
}

// exclusively retries an installation, while no other cell installs anything.
func (m *machine) exclusively(ctx context.Context, attempt func() error) error {
	return m.retry(ctx, func() error {
		installing.Lock()
		defer installing.Unlock()
		return attempt()
	})
}
