// Package container runs a cell inside its container on a developer's machine,
// through docker or podman. In CI, GitHub starts the container.
package container

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/workspace"
)

// runnerInside is where the runner's binary appears in the container.
const runnerInside = "/specc-runner"

// An engine that is starting up, or hung, answers late or never.
const engineTimeout = 20 * time.Second

// Engine returns docker or podman, whichever answers. If neither does, it says why.
func Engine(ctx context.Context, env proc.Env) (program, reason string) {
	reason = "neither docker nor podman is installed"
	for _, engine := range []string{"docker", "podman"} {
		if !env.Has(engine) {
			continue
		}
		limited, cancel := context.WithTimeout(ctx, engineTimeout)
		err := proc.Command{Args: []string{engine, "info"}, Env: env}.Run(limited)
		cancel()
		if err == nil {
			return engine, ""
		}
		reason = fmt.Sprintf("%s is installed, but `%[1]s info` fails", engine)
	}
	return "", reason
}

// Command runs a static Linux runner with args in the cell's container, where
// the checkout has the same path as here. Call Remove after it, whatever its outcome.
func Command(w workspace.Workspace, engine, runnerBinary string, args []string) proc.Command {
	container := w.Cell.Target.Container
	words := []string{engine, "run", "--rm", "--init", "--name", name(w), "--workdir", w.Root}
	words = append(words, "--volume", w.Root+":"+w.Root, "--volume", runnerBinary+":"+runnerInside+":ro")
	// git takes this for leave to work, as root, in that user's checkout.
	words = append(words, "--env", fmt.Sprint("SUDO_UID=", os.Getuid()))
	for _, volume := range container.Volumes {
		words = append(words, "--volume", w.Text(volume))
	}
	command := w.Command()
	for _, variable := range container.Env {
		words = append(words, "--env", variable.Name+"="+w.Text(variable.Value))
	}
	for _, option := range container.Options {
		// One expression may give several options, as it does on GitHub.
		if text := w.Text(option); text != string(option) {
			words = append(words, strings.Fields(text)...)
		} else {
			words = append(words, text)
		}
	}
	command.Args = append(append(words, "--entrypoint", runnerInside, w.Text(container.Image)), args...)
	return command
}

// Stop is the command that ends the cell's container, which outlives a killed client.
func Stop(w workspace.Workspace, engine string) proc.Command {
	return proc.Command{Args: []string{engine, "rm", "--force", name(w)}, Dir: w.Root, Env: w.Env.Copy()}
}

// Remove stops the cell's container, and hands the files that it wrote to the user.
// before is ForeignFiles from before the run, which stay as they are. It works when ctx has ended, too.
func Remove(ctx context.Context, w workspace.Workspace, engine string, before []string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*engineTimeout)
	defer cancel()
	_ = Stop(w, engine).Run(ctx) // after a run that ended by itself, there is none
	written := slices.DeleteFunc(ForeignFiles(w.Root), func(path string) bool { return slices.Contains(before, path) })
	if len(written) == 0 {
		return nil
	}
	// The checkout's own folder has the user's ids as the container sees them,
	// also where the engine maps ids. Another cell's files may vanish under chown.
	chown := w.Command(engine, "run", "--rm", "--interactive", "--user", "0:0", "--volume", w.Root+":"+w.Root, "--entrypoint", "sh",
		w.Text(w.Cell.Target.Container.Image), "-c", `xargs -0 chown -fhR "$(stat -c %u:%g "$0")" || true`, w.Root)
	chown.Stdin = strings.NewReader(strings.Join(written, "\x00"))
	_, err := chown.Output(ctx)
	if err != nil {
		return fmt.Errorf("the container left files of another user in %s: %w", w.Root, err)
	}
	return nil
}

// name is the same for the same cell of the same checkout, within this process.
func name(w workspace.Workspace) string {
	sum := sha256.Sum256(fmt.Append(nil, w.Root, os.Getpid()))
	return fmt.Sprintf("specc-%s-%x", w.Cell.Slug(), sum[:3])
}
