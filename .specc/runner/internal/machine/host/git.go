package host

import (
	"context"
	"path/filepath"
	"regexp"
	"strings"
)

// trustCheckout lets git work in a checkout that belongs to another user, as a
// container's does. It uses the global configuration, until Cleanup, because
// git before 2.38 takes safe.directory from no variable.
func (m *machine) trustCheckout(ctx context.Context) error {
	if !m.CI || !m.Env.Has("git") {
		return nil
	}
	_, err := m.output(ctx, "git", "rev-parse", "--git-dir")
	if refused := err != nil && strings.Contains(err.Error(), "safe.directory"); !refused && m.Cell.Target.Container == nil {
		return nil
	}
	changing.Lock()
	defer changing.Unlock()
	folder := filepath.ToSlash(m.Root)
	if _, err := m.output(ctx, "git", "config", "--global", "--get", "safe.directory", exactly(folder)); err == nil {
		return nil // the machine's owner put it there, and it stays
	}
	err = m.record(func(l *ledger) { l.Trusted = append(l.Trusted, folder) })
	if err == nil {
		_, err = m.output(ctx, "git", "config", "--global", "--add", "safe.directory", folder)
	}
	if err != nil {
		m.Note("could not add the checkout to git's safe.directory: %v", err)
	}
	return nil
}

func (m *machine) distrust(ctx context.Context, folder string) {
	_, _ = m.output(ctx, "git", "config", "--global", "--unset-all", "safe.directory", exactly(folder)) // fails when it is gone already
}

func exactly(text string) string { return "^" + regexp.QuoteMeta(text) + "$" }
