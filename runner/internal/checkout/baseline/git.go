package baseline

import (
	"context"
	"strings"

	"example.com/specc/runner/internal/files/git"
	"example.com/specc/runner/internal/workspace"
)

// repository is a folder in which git runs.
type repository struct {
	w   workspace.Workspace
	dir string
}

func (r repository) git(ctx context.Context, args ...string) (string, error) {
	return git.Repository{Dir: r.dir, Env: r.w.Env.Copy()}.Run(ctx, args...)
}

func (r repository) ask(ctx context.Context, args ...string) string {
	return git.Repository{Dir: r.dir, Env: r.w.Env.Copy()}.Ask(ctx, args...)
}

func (r repository) commit(ctx context.Context, ref string) string {
	return r.ask(ctx, "rev-parse", "--verify", "--end-of-options", ref+"^{commit}")
}

// parents reads HEAD's own text, which names them even in a shallow clone.
func (r repository) parents(ctx context.Context) []string {
	header, _, _ := strings.Cut(r.ask(ctx, "cat-file", "commit", "HEAD"), "\n\n")
	var parents []string
	for line := range strings.SplitSeq(header, "\n") {
		if parent, ok := strings.CutPrefix(line, "parent "); ok {
			parents = append(parents, parent)
		}
	}
	return parents
}

func (r repository) modified(ctx context.Context) bool {
	return r.ask(ctx, "status", "--porcelain", "--untracked-files=no") != ""
}
