package ci

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/driver/pathfilter"
	"example.com/specc/runner/internal/format/actions"
	"example.com/specc/runner/internal/proc"
)

// distribute is the specc-runner job: it decides what runs, and builds the binaries
// for that. It runs in the module's folder. For a published runner the plan names no platform.
func (j job) distribute(ctx context.Context) error {
	relevant, err := pathfilter.Relevant(ctx, j.env, j.env["GITHUB_WORKSPACE"], j.plan.Report)
	if err != nil {
		return err
	}
	// Only an older workflow reads `relevant`.
	outputs := []string{"prefix", newPrefix(), "relevant", strconv.FormatBool(relevant)}
	if !relevant {
		fmt.Fprintln(j.log, "No changed file passes the path filters, so only the report runs.")
		outputs = append(outputs, "irrelevant", fullWidth("true"))
	}
	leftOut := j.leftOut()
	for _, planned := range j.plan.Jobs {
		if planned.Selective() {
			outputs = append(outputs, "cells-"+planned.ID, selection(&planned, leftOut))
		}
	}
	folder := j.temp().Sub("specc-binaries")
	sums, err := j.buildAll(ctx, folder, j.platforms(relevant, leftOut))
	if err != nil {
		return err
	}
	return j.output(append(outputs, "folder", folder.Path(), "sha256", fullWidth(sums))...)
}

// fullWidth spells letters and digits in characters that no secret has: GitHub drops an output that contains a secret.
func fullWidth(text string) string {
	return strings.Map(func(r rune) rune { return r - '0' + '０' }, text)
}

// newPrefix keeps artifacts apart when a workflow is called twice in one run. Hardly a secret is made of its letters alone.
func newPrefix() string {
	return strings.Map(func(r rune) rune { return rune("gjkqvz"[r%6]) }, rand.Text()[:12])
}

// platforms lists those of the jobs that this run starts.
func (j job) platforms(relevant bool, leftOut map[string]string) []string {
	needed := slices.Clone(j.plan.Report.Platforms)
	if relevant {
		needed = append(needed, j.plan.Platforms...)
		for _, planned := range j.plan.Jobs {
			for _, c := range planned.Cells {
				if _, out := leftOut[c.ID]; !out {
					needed = append(needed, c.Platforms...)
				}
			}
		}
	}
	slices.Sort(needed)
	return slices.Compact(needed)
}

// buildAll builds side by side, and returns the binaries' sums in a row.
func (j job) buildAll(ctx context.Context, folder owned.Folder, platforms []string) (string, error) {
	attachment, err := j.attachment()
	if err := cmp.Or(err, folder.Empty()); err != nil {
		return "", err
	}
	sums, failures := make([]string, len(platforms)), make([]error, len(platforms))
	var builds sync.WaitGroup
	for i, platform := range platforms {
		builds.Go(func() { sums[i], failures[i] = j.build(ctx, folder, platform, attachment) })
	}
	builds.Wait()
	if err := errors.Join(failures...); err != nil {
		return "", err
	}
	for i, sum := range sums {
		fmt.Fprintln(j.log, sum, platforms[i])
	}
	return strings.Join(sums, ""), nil
}

func (j job) build(ctx context.Context, folder owned.Folder, platform string, attachment []byte) (sum string, err error) {
	goos, goarch, _ := strings.Cut(platform, "/")
	name := "specc-" + actions.RunnerOS(goos) + "-" + actions.RunnerArch(goarch)
	var log strings.Builder
	if goos == runtime.GOOS && goarch == runtime.GOARCH {
		self, unknown := os.Executable()
		err = cmp.Or(unknown, folder.CopyIn(self, name, 0o777))
	} else {
		err = proc.Command{
			Args: []string{"go", "build", "-ldflags=-s -w", "-o", folder.Path(name), "./cmd/specc-runner"},
			Env:  j.env.With("GOOS", goos, "GOARCH", goarch), Stdout: &log, Stderr: &log,
		}.Run(ctx)
	}
	if err == nil {
		err = folder.Append(name, attachment)
	}
	if err != nil {
		return "", fmt.Errorf("building the runner for %s: %w\n%s", platform, err, log.String())
	}
	binary, err := os.ReadFile(folder.Path(name))
	return fmt.Sprintf("%x", sha256.Sum256(binary)), err
}
