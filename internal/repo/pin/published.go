package pin

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/google/go-github/v62/github"
	"golang.org/x/mod/semver"

	"example.com/specc/internal/github/githubapi"
	"example.com/specc/internal/model/lock"
	"example.com/specc/internal/model/typed"
	"example.com/specc/internal/model/version"
	"example.com/specc/internal/repo/pipeline"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/runner/stamp"
)

// Obstacles are a rendering's diagnostics, less those that pinning is there to mend.
func Obstacles(rendering *pipeline.Rendering) diag.List {
	return slices.DeleteFunc(slices.Clone(rendering.Diagnostics), func(fault *diag.Diagnostic) bool {
		return fault.Code == "unpinned-runner" || fault.Code == "older-runner"
	})
}

// Published finds the runner that this release should use in a repository, and this release's specc if that is there too.
func Published(ctx context.Context, client *github.Client, repository string) (runner, tool lock.Pin, err error) {
	return repositoryOf(client, repository).published(ctx, lock.Pin{}, lock.Pin{}, false)
}

// pinPublished leaves pins with those of the repository that `runner.from` names, and of no other.
func (o *Outcome) pinPublished(ctx context.Context, client *github.Client, rendering *pipeline.Rendering, pins lock.Lock, update bool) error {
	from := typed.Reader{}.Config(typed.Of(rendering.Specs.Config)).Runner.From
	if !from.Given() {
		return nil
	}
	name := from.Literal
	runner, tool, err := repositoryOf(client, name).published(ctx, inAnyCase(rendering.Pins, name), inAnyCase(rendering.Pins, name+lock.ToolMark), update)
	switch publish := "run `specc publish " + name + "`"; {
	case errors.Is(err, errNoRunner):
		o.Faults.Errorf(from.Node.Pos, "unknown-ref", "%s has %s", name, err).Hint = publish
	case githubapi.Status(err) == http.StatusNotFound:
		o.Faults.Errorf(from.Node.Pos, "unknown-ref", "GitHub has no repository %s", name).
			Hint = "create it and " + publish + "; for a private one, set GITHUB_TOKEN to a token that can read it"
	case err != nil:
		return fmt.Errorf("resolving %s: %s; no file was changed", name, githubapi.Explain(err))
	}
	lock.SetPublished(pins, name, runner, tool)
	return nil
}

// inAnyCase finds a pin as GitHub finds a repository.
func inAnyCase(pins lock.Lock, key string) lock.Pin {
	for _, other := range append([]string{key}, slices.Sorted(maps.Keys(pins))...) {
		if pin, ok := pins[other]; ok && strings.EqualFold(other, key) {
			return pin
		}
	}
	return lock.Pin{}
}

var errNoRunner = errors.New("no tag " + lock.RunnerTag + version.Release + ", and no later one")

// published asks GitHub only for a runner that is missing, for what is older than this release, or to update.
func (r repository) published(ctx context.Context, runner, tool lock.Pin, update bool) (_, _ lock.Pin, err error) {
	isOlder := func(pin lock.Pin, prefix string) bool {
		return lock.ReleaseOf(pin, prefix) != "" && version.Older(lock.ReleaseOf(pin, prefix))
	}
	moves := update || runner.Commit == "" || isOlder(runner, lock.RunnerTag)
	if moves {
		if runner, err = r.runner(ctx, update); err != nil {
			return runner, tool, err
		}
	}
	// Any other release of specc would call every generated file stale.
	if update || moves && tool.Commit == "" || isOlder(tool, lock.ToolTag) {
		if tool, err = r.find(ctx, "tags/", lock.ToolTag+version.Release); githubapi.Status(err) == http.StatusNotFound {
			err = nil
		}
	}
	return runner, tool, err
}

// runner finds the first or the last of the runners that can read this release's plans: its own, and later ones.
func (r repository) runner(ctx context.Context, last bool) (lock.Pin, error) {
	tags, err := r.tags(ctx, lock.RunnerTag)
	if err != nil && !githubapi.Says(err, http.StatusConflict, "empty") {
		return lock.Pin{}, err
	}
	var best lock.Pin
	for _, tag := range slices.Sorted(maps.Keys(tags)) {
		pin := lock.Pin{Ref: tag}
		release := lock.ReleaseOf(pin, lock.RunnerTag)
		suits := release == version.Release || version.Newer(release) && semver.Prerelease("v"+release) == ""
		if suits && (best.Ref == "" || pin.Later(best) == last) {
			best = pin
		}
	}
	if best.Ref == "" {
		return best, errNoRunner
	}
	return r.peel(ctx, best.Ref, tags[best.Ref])
}

// adoptPublished takes a bump only to a tag of the same program. A bot sees one
// action with two series of tags, and each puts another program on PATH.
func (a *adoption) adoptPublished(workflow, key string, bump stamp.Use) {
	pin, series := pinOf(bump), lock.TagOf(key)
	if release := lock.ReleaseOf(pin, series); release != "" {
		if series == lock.ToolTag && version.Newer(release) {
			a.Faults.Warnf(diag.Pos{File: workflow}, "wrong-tag", "the pull request check now runs %s, and will fail on the files of specc %s", pin.Ref, version.Release).
				Hint = "install specc " + release + ", and run `specc generate`"
		}
		a.move(key, pin)
		return
	}
	program := "the runner"
	if series == lock.ToolTag {
		program = "specc"
	}
	a.Faults.Errorf(diag.Pos{File: workflow}, "wrong-tag", "%s stands in the step that installs %s, which needs a tag %sVERSION", bump, program, series).
		Hint = "write @COMMIT # " + series + "VERSION there; or discard the change with `specc generate --force`"
}
