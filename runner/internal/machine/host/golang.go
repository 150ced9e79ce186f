package host

import (
	"cmp"
	"context"
	"fmt"
	"go/version"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/files/gowork"
	"example.com/specc/runner/internal/toolchain/identity"
	"example.com/specc/runner/internal/workspace"
)

// formerGoToolchain names the record of what GOTOOLCHAIN was before actions/setup-go made it "local".
const formerGoToolchain = "go-toolchain"

// WantedGo returns the versions for actions/setup-go to choose the newest from,
// or "" where the machine's own Go will do.
func WantedGo(ctx context.Context, w workspace.Workspace) (string, error) {
	return here(w).wantedGo(ctx)
}

func (m *machine) wantedGo(ctx context.Context) (string, error) {
	_ = m.environ(ctx) // the next step reports it
	listed, _ := m.systemPackages(m.Cell.Packages)
	if slices.ContainsFunc(listed, regexp.MustCompile(`^(go|golang(-go|-bin|-1\..*)?|gccgo.*|go-toolset)([@=].*)?$`).MatchString) {
		return "", nil
	}
	_, least, preferred := gowork.Versions(m.projectFolder(), m.Env["GOWORK"])
	setting := m.Env["GOTOOLCHAIN"]
	if setting != "local" && version.Compare(preferred, least) > 0 {
		least = preferred
	}
	// A setting that names a version is the user's choice, which any go since 1.21 carries out.
	if version.IsValid(setting) {
		least = "go1.21"
	}
	own := m.Command("go", "env", "GOVERSION")
	own.Env = m.Env.With("GOTOOLCHAIN", "local")
	if reported, err := own.Output(ctx); err == nil && reported != "" && !olderGo(reported, least) {
		return "", nil
	}
	number, candidate, isCandidate := strings.Cut(strings.TrimPrefix(cmp.Or(least, "go1"), "go"), "rc")
	if isCandidate {
		number += ".0-rc." + candidate
	}
	return ">=" + number, m.Save(formerGoToolchain, setting)
}

// olderGo takes a version that it cannot read, such as a development build's, for new enough.
func olderGo(reported, least string) bool {
	release, _, _ := strings.Cut(reported, " ")
	return version.IsValid(release) && version.Compare(release, least) < 0
}

func (m *machine) projectFolder() string { return m.Abs(m.Expand(m.Cell.Project.Dir)) }

func (m *machine) goEnviron() {
	var former string
	if identity.Numbered(m.Cell.Toolchain.Go) {
		m.SetDefault("GOTOOLCHAIN", "local") // or go.mod could choose another version
	} else if found, _ := m.Load(formerGoToolchain, &former); found && m.Env["GOTOOLCHAIN"] == "local" {
		m.Env["GOTOOLCHAIN"] = former // go takes an empty one for none
	}
}

// checkGo confirms Go's version. In CI, a step of the workflow has installed it.
func (m *machine) checkGo(ctx context.Context) error {
	want := m.Cell.Toolchain.Go
	if !m.Uses(facts.Go) {
		return nil
	}
	if !m.Env.Has("go") {
		return m.missing("go")
	}
	reported, err := m.inProject("go", "env", "GOVERSION").Output(ctx)
	switch {
	case !identity.Numbered(want):
		return m.checkLeastGo(reported)
	case err != nil || identity.HasVersion(reported, "go"+want):
		return err
	}
	return otherGo(want, "", reported)
}

// checkLeastGo is given the version that go has switched to, if it may. Where that failed, the build says why.
func (m *machine) checkLeastGo(reported string) error {
	file, least, _ := gowork.Versions(m.projectFolder(), m.Env["GOWORK"])
	switch {
	case !olderGo(reported, least):
		return nil
	case olderGo(reported, "go1.21"): // it tries all the same, and may succeed
		m.Note("%s asks for Go %s, and go is only %s", filepath.Base(file), least[2:], reported[2:])
		return nil
	}
	return otherGo(least[2:], " or newer for "+filepath.Base(file), reported)
}

func otherGo(want, why, reported string) error {
	release := "go" + want
	if strings.Count(want, ".") == 1 && strings.Trim(want, "0123456789.") == "" {
		release += ".0"
	}
	return &MissingError{[]string{fmt.Sprintf("Go %s%s (go is %s)", want, why, strings.TrimPrefix(reported, "go"))}, "export GOTOOLCHAIN=" + release}
}
