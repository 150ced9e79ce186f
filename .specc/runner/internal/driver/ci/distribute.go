package ci

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"example.com/specc/runner/internal/driver/pathfilter"
	"example.com/specc/runner/internal/format/actions"
	"example.com/specc/runner/internal/proc"
)

// distribute is the specc-runner job. It runs in the module's folder.
func (j job) distribute(ctx context.Context) error {
	if j.env["SPECC_PLAN"] != j.plan.Digest {
		return fmt.Errorf("%s and .specc/runner were not generated together: run `specc generate` and commit both. "+
			"A spec cannot be called from another repository, whose checkout holds another runner", j.plan.File)
	}
	folder, sums := filepath.Join(j.env["RUNNER_TEMP"], "specc-binaries"), ""
	for _, platform := range j.plan.Platforms {
		goos, goarch, _ := strings.Cut(platform, "/")
		name := "specc-" + actions.RunnerOS(goos) + "-" + actions.RunnerArch(goarch)
		path := filepath.Join(folder, name)
		build := proc.Command{
			Args: []string{"go", "build", "-ldflags=-s -w", "-o", path, "./cmd/" + j.plan.Spec},
			Env:  j.env.With("GOOS", goos, "GOARCH", goarch), Stdout: j.log, Stderr: j.log,
		}
		if err := build.Run(ctx); err != nil {
			return fmt.Errorf("building the runner for %s: %w", platform, err)
		}
		binary, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		sum := fmt.Sprintf("%s=%x;", name, sha256.Sum256(binary))
		fmt.Fprintln(j.log, sum)
		sums += sum
	}

	// The prefix keeps artifacts apart when a workflow is called twice in one run.
	outputs := []string{"folder", folder, "sha256", sums, "prefix", "specc-" + strings.ToLower(rand.Text()[:8])}
	leftOut := j.leftOut()
	for _, planned := range j.plan.Jobs {
		if planned.Selective() {
			outputs = append(outputs, "cells-"+planned.ID, selection(&planned, leftOut))
		}
	}
	relevant, err := pathfilter.Relevant(ctx, j.env, j.env["GITHUB_WORKSPACE"], j.plan.Report)
	if err != nil {
		return err
	}
	return j.output(append(outputs, "relevant", strconv.FormatBool(relevant))...)
}
