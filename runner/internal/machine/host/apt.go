package host

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/say"
)

// unattended stands in front of a command, since sudo drops variables. needrestart
// would restart the services that use an upgraded library, the job's own runner among them.
var unattended = []string{"env", "DEBIAN_FRONTEND=noninteractive", "NEEDRESTART_SUSPEND=1"}

func (m *machine) apt(ctx context.Context, args ...string) error {
	// The timeout waits out a machine's own unattended upgrade.
	return m.runAsRoot(ctx, slices.Concat(unattended, []string{"apt-get"}, args, []string{"-q", "-o", "DPkg::Lock::Timeout=300"})...)
}

// aptInstall refreshes the lists once for the cell, and again after a failure,
// which stale lists are the usual cause of.
func (m *machine) aptInstall(ctx context.Context, packages []string) error {
	var fresh bool
	if _, err := m.Load("apt-lists", &fresh); err != nil {
		return err
	}
	if !fresh {
		_ = m.apt(ctx, "update") // one unreachable source need not be the one that is needed
	}
	err := m.apt(ctx, append([]string{"install", "-y"}, packages...)...)
	return errors.Join(err, m.Save("apt-lists", err == nil))
}

func (m *machine) aptOffers(ctx context.Context, name string) bool {
	policy, _ := m.output(ctx, "env", "LC_ALL=C", "apt-cache", "policy", name) // empty for an unknown package
	return strings.Contains(policy, name+":\n") && !strings.Contains(policy, "Candidate: (none)")
}

// aptProvide makes a version of gcc or clang installable that the distribution
// lacks, from LLVM's own repository or from Ubuntu's toolchain archive.
func (m *machine) aptProvide(ctx context.Context, family facts.Family, major string) error {
	name := string(family) + "-" + major
	if m.aptOffers(ctx, name) {
		return nil
	}
	update := func() error { return m.apt(ctx, "update") }
	updateErr := m.exclusively(ctx, update)
	if m.aptOffers(ctx, name) {
		return nil
	}
	if updateErr != nil {
		return say.Errorf("could not look for %s: %w", name, updateErr)
	}
	release := m.osRelease()
	var err error
	switch {
	case family == facts.Clang:
		err = m.addLLVMRepository(ctx, release["VERSION_CODENAME"], major)
	case release["ID"] == "ubuntu":
		err = m.addToolchainArchive(ctx)
	}
	if err == nil && m.aptOffers(ctx, name) {
		return nil
	}
	return errors.Join(say.Errorf("there is no package %s for %s; choose another version, or a target or container that has it",
		name, release["PRETTY_NAME"]), err)
}

func (m *machine) addLLVMRepository(ctx context.Context, codename, major string) error {
	downloaded, err := m.download(ctx, "https://apt.llvm.org/llvm-snapshot.gpg.key", "llvm.asc")
	if err != nil {
		return err
	}
	key := m.system("etc/apt/keyrings/specc-llvm.asc")
	if err := m.runAsRoot(ctx, "install", "-D", "-m", "644", downloaded, key); err != nil {
		return err
	}
	list := m.system("etc/apt/sources.list.d", "specc-llvm-"+major+".list")
	source := fmt.Sprintf("deb [signed-by=%s] https://apt.llvm.org/%s/ llvm-toolchain-%[2]s-%s main\n", key, codename, major)
	if err := m.writeAsRoot(ctx, list, source); err != nil {
		return err
	}
	if err := m.exclusively(ctx, func() error { return m.apt(ctx, "update") }); err != nil {
		// A source that does not exist would fail every later update on this machine.
		return errors.Join(err, m.runAsRoot(context.WithoutCancel(ctx), "rm", "-f", list))
	}
	return nil
}

func (m *machine) addToolchainArchive(ctx context.Context) error {
	if err := m.ensure(ctx, "add-apt-repository"); err != nil {
		return err
	}
	return m.exclusively(ctx, func() error {
		return m.runAsRoot(ctx, slices.Concat(unattended, []string{"add-apt-repository", "-y", "ppa:ubuntu-toolchain-r/test"})...)
	})
}

func (m *machine) osRelease() map[string]string {
	release := map[string]string{"PRETTY_NAME": "this system"}
	text, _ := os.ReadFile(m.system("etc/os-release")) // without it, no extra source applies
	for line := range strings.Lines(string(text)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		release[name] = strings.Trim(value, `"'`)
	}
	return release
}
