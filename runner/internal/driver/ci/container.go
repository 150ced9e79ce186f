package ci

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/format/actions"
	"example.com/specc/runner/plan"
)

const (
	// imagePath is the variable with the PATH that a step has if the job sets none. Only a container's job has it.
	imagePath = "SPECC_IMAGE_PATH"
	// jobPath is the variable with the PATH that the job or the step has set.
	jobPath = "SPECC_PATH"
	onHost  = "SPECC_ON_HOST"
	// dockerPath is what Docker gives an image that declares none.
	dockerPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
)

// cell finds the job's. It has no container where the expression for that came out empty.
func (j job) cell() (*plan.Job, *plan.Cell) {
	planned, c := j.plan.Find(j.env["SPECC_CELL"])
	if c != nil && j.env[onHost] == "true" {
		c.Target.Container = nil
	}
	return planned, c
}

func (j job) inContainer() bool {
	_, c := j.cell()
	return c != nil && c.Target.Container != nil
}

// export sets a variable for the later steps. A script may have left its last line open.
func (j job) export(name, value string) error {
	return errors.Join(actions.Append(j.env["GITHUB_ENV"], "\n"), actions.Set(j.env["GITHUB_ENV"], name, value))
}

// cutPath splits PATH after the runner's folder. That was the job's first entry in GITHUB_PATH, so all later ones precede it.
func (j job) cutPath() (added, rest string, found bool) {
	bin := ":" + j.binFolder() + ":"
	added, rest, found = strings.Cut(":"+j.env["PATH"]+":", bin)
	return (added + bin)[1:], strings.TrimSuffix(rest, ":"), found && bin != "::"
}

// beginContainer hands on what only the job's first step knows.
func (j job) beginContainer() error {
	if j.env[onHost] == "true" {
		return j.export(onHost, "true")
	}
	if _, rest, found := j.cutPath(); found && j.inContainer() {
		j.env[imagePath] = cmp.Or(rest, dockerPath)
		return errors.Join(j.export(imagePath, j.env[imagePath]), j.export(jobPath, j.env[jobPath]), j.restorePath())
	}
	return nil
}

// notePath hands on a PATH that this step has written to GITHUB_ENV. The workflow does so for one that an action wrote.
func (j job) notePath() error {
	if j.env[imagePath] != "" {
		if exported, _ := actions.ReadPairs(j.env["GITHUB_ENV"]); exported["PATH"] != "" { // GitHub reports a malformed file
			return j.export(jobPath, exported["PATH"])
		}
	}
	return nil
}

// restorePath gives this step the PATH that it would have outside a container: what GITHUB_PATH
// has added, and then the job's own. In a container GitHub puts the image's in place of that.
// The following actions get it through GITHUB_PATH, whose lines GitHub only joins.
func (j job) restorePath() error {
	added, _, found := j.cutPath()
	if !found || j.env[imagePath] == "" {
		return nil
	}
	given, wanted := j.env["PATH"], added+cmp.Or(strings.TrimSpace(j.env[jobPath]), j.env[imagePath])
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
	if os.Geteuid() != 0 || j.env["RUNNER_ENVIRONMENT"] == "github-hosted" {
		return
	}
	// A job may give its workspace to anyone, but GitHub's runner must go on writing to temp. That also holds /github/home.
	temp, owner := j.temp().Path(), j.temp().Owner()
	folders := []string{j.env["GITHUB_WORKSPACE"], temp}
	for _, shared := range []string{j.env["RUNNER_WORKSPACE"], j.env["RUNNER_TOOL_CACHE"], filepath.Join(temp, "..", "_actions")} {
		if shared != "" && owned.At(shared).Owner() == owner {
			folders = append(folders, shared)
		}
	}
	for _, folder := range folders {
		if err := owned.At(folder).GiveTo(owner); err != nil {
			j.warn("A later job may fail on files that stay root's: " + err.Error())
		}
	}
}
