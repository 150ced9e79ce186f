package ci

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/format/actions"
)

const (
	// imagePath is the variable with the PATH that a step has if the job sets none. Only a container's job has it.
	imagePath = "SPECC_IMAGE_PATH"
	// dockerPath is what Docker gives an image that declares none.
	dockerPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
)

func (j job) inContainer() bool {
	_, c := j.plan.Find(j.env["SPECC_CELL"])
	return c != nil && c.Target.Container != nil
}

// cutPath splits PATH after the runner's folder. That was the job's first entry in GITHUB_PATH, so all later ones precede it.
func (j job) cutPath() (added, rest string, found bool) {
	bin := ":" + j.binFolder() + ":"
	added, rest, found = strings.Cut(":"+j.env["PATH"]+":", bin)
	return (added + bin)[1:], strings.TrimSuffix(rest, ":"), found && bin != "::"
}

func (j job) rememberImagePath() error {
	if _, rest, found := j.cutPath(); found && j.inContainer() {
		j.env[imagePath] = cmp.Or(rest, dockerPath)
		return errors.Join(actions.Set(j.env["GITHUB_ENV"], imagePath, j.env[imagePath]), j.restorePath())
	}
	return nil
}

// restorePath gives this step the PATH that it would have outside a container: what GITHUB_PATH
// has added, and then the job's own. In a container GitHub puts the image's in place of that.
// The following actions get it through GITHUB_PATH, whose lines GitHub only joins.
func (j job) restorePath() error {
	own, told := j.env["SPECC_PATH"]
	added, _, found := j.cutPath()
	if !told || !found || j.env[imagePath] == "" {
		return nil
	}
	given, wanted := j.env["PATH"], added+cmp.Or(strings.TrimSpace(own), j.env[imagePath])
	if j.env["PATH"] = wanted; strings.HasPrefix(given+":", wanted+":") {
		return nil
	}
	return actions.Append(j.env["GITHUB_PATH"], wanted+"\n")
}

// provideGit never fails the job, which may well do without a clone.
func (j job) provideGit(ctx context.Context) error {
	if !j.inContainer() {
		return nil
	}
	r, _, err := j.runner("0")
	if err != nil {
		return err
	}
	if err := r.EnsureGit(ctx, j.env); err != nil {
		j.warn("The checkout will be an archive, with no .git and no file that is marked export-ignore. " +
			"Submodules will fail, and so will a baseline that must be looked up. A clone needs git 2.18 or later in the image: " + err.Error())
	}
	return context.Cause(ctx)
}

// handBack gives the machine's user what a container's root wrote, or no later job could clean up.
func (j job) handBack() {
	if os.Geteuid() != 0 {
		return
	}
	workspace, temp := j.env["GITHUB_WORKSPACE"], j.temp().Path()
	// A job may have taken the workspace, to quiet git.
	owner := cmp.Or(owned.At(workspace).Owner(), j.temp().Owner())
	// The container's /github/home is a folder of temp.
	folders := []string{workspace, temp}
	if j.env["RUNNER_ENVIRONMENT"] == "self-hosted" {
		for _, shared := range []string{j.env["RUNNER_WORKSPACE"], j.env["RUNNER_TOOL_CACHE"], filepath.Join(temp, "..", "_actions")} {
			if shared != "" && disk.Exists(shared) && owned.At(shared).Owner() == owner {
				folders = append(folders, shared)
			}
		}
	}
	for _, folder := range folders {
		if err := owned.At(folder).GiveTo(owner); err != nil {
			j.warn("A later job may fail on files that stay root's: " + err.Error())
		}
	}
}
