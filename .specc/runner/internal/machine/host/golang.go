package host

import (
	"context"
	"fmt"
	"strings"

	"example.com/specc/runner/base/facts"
	"example.com/specc/runner/internal/toolchain/identity"
)

// checkGo confirms Go's version. In CI, a step of the workflow has installed it.
func (m *machine) checkGo(ctx context.Context) error {
	want := m.Cell.Toolchain.Go
	if !m.Uses(facts.Go) {
		return nil
	}
	if !m.Env.Has("go") {
		return m.missing("go")
	}
	if !identity.Numbered(want) {
		return nil
	}
	reported, err := m.inProject("go", "env", "GOVERSION").Output(ctx)
	if err != nil || identity.HasVersion(reported, "go"+want) {
		return err
	}
	release := "go" + want
	if strings.Count(want, ".") == 1 && strings.Trim(want, "0123456789.") == "" {
		release += ".0"
	}
	return &MissingError{[]string{fmt.Sprintf("Go %s (go is %s)", want, strings.TrimPrefix(reported, "go"))}, "export GOTOOLCHAIN=" + release}
}
