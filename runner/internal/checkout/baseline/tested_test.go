package baseline

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/specc/runner/internal/workspace/worktest"
)

func TestOnlyThePullRequestsCodeIsComparedWithItsBase(t *testing.T) {
	top := history(t)
	sh(t, top, `git checkout -qb topic one; save three other; git checkout -qb merged main; git merge -q --no-edit topic
		for branch in main topic merged; do git clone -q --depth 1 --no-tags -b $branch "file://$PWD" .specc/$branch; done
		cp -r .specc/topic .specc/patched; cd .specc/patched; save four; save five`)
	base, head := sh(t, top, "git rev-parse main"), sh(t, top, "git rev-parse topic")
	worktest.Write(t, top.Scratch.Path(), map[string]string{"event": fmt.Sprintf(`{"pull_request": {"base": {"sha": %q}, "head": {"sha": %q}}}`, base, head)})
	for _, c := range []struct {
		event, sha, clone string
		unrelated         bool
	}{
		{"pull_request_target", "main", "main", true},
		{"pull_request_target", "main", "topic", false},
		{"pull_request_target", "main", "merged", false},
		{"pull_request", "merged", "patched", false},
		{"pull_request", "merged", "main", true},
	} {
		w := top
		worktest.Setenv(&w, "GITHUB_EVENT_NAME", c.event, "GITHUB_SHA", sh(t, top, "git rev-parse "+c.sha), "GITHUB_EVENT_PATH", w.Scratch.Path("event"))
		w.CI, w.Root, w.Result.Warnings = true, filepath.Join(top.Root, ".specc", c.clone), nil
		commit, unrelated := Tested(t.Context(), w)
		assert.Equal(t, sh(t, top, "git -C .specc/"+c.clone+" rev-parse HEAD"), commit)
		assert.Equal(t, c.unrelated, unrelated, c)
		assert.Equal(t, map[bool]string{false: base}[c.unrelated], resolve(t, w, "base"), c)
		assert.Equal(t, c.unrelated, len(w.Result.Warnings) == 1, c)
	}
}
