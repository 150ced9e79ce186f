package ci_test

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/specc/internal/repo/pipeline"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/internal/format/actions"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
)

// This file plays an emitted job as GitHub's runner does in a container, with real users, under bubblewrap.

const root, service = "0", "1001"

const dockerPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

func fullWidth(text string) string { return strings.Map(func(r rune) rune { return r + 0xFEE0 }, text) }

// image is a root folder with busybox alone, and the first job's artifact.
type image struct{ folder, artifact, sum string }

func newImage(t *testing.T) image {
	i := image{folder: t.TempDir(), artifact: t.TempDir()}
	busybox, err := exec.LookPath("busybox")
	require.NoError(t, err)
	program, err := os.ReadFile(busybox)
	require.NoError(t, err)
	for _, name := range []string{"bin", "proc", "dev", "tmp", "__w", "github/home", "files", "artifact"} {
		require.NoError(t, os.MkdirAll(filepath.Join(i.folder, name), 0o755))
	}
	require.NoError(t, os.WriteFile(filepath.Join(i.folder, "bin/busybox"), program, 0o755))
	applets, err := exec.CommandContext(t.Context(), busybox, "--list").Output()
	require.NoError(t, err)
	for applet := range strings.FieldsSeq(strings.Replace(string(applets), "busybox\n", "", 1)) {
		require.NoError(t, os.Symlink("busybox", filepath.Join(i.folder, "bin", applet)))
	}

	binary := filepath.Join(i.artifact, "specc-Linux-"+actions.RunnerArch(runtime.GOARCH))
	build := exec.CommandContext(t.Context(), "go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, "../../../cmd/specc-runner")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	said, err := build.CombinedOutput()
	require.NoError(t, err, "%s", said)
	program, err = os.ReadFile(binary)
	require.NoError(t, err)
	i.sum = fullWidth(fmt.Sprintf("%x", sha256.Sum256(program)))
	for path, mode := range map[string]os.FileMode{i.folder: 0o755, i.artifact: 0o755, binary: 0o644} {
		require.NoError(t, os.Chmod(path, mode))
	}
	return i
}

// server is a self-hosted machine, whose work folder belongs to the user of GitHub's runner.
type server struct {
	*testing.T
	image
	disk, files string
	// mounts are bubblewrap's options for a job's container.
	mounts []string
}

func newServer(t *testing.T, i image) *server {
	s := &server{T: t, image: i, disk: t.TempDir(), files: t.TempDir()}
	require.NoError(t, os.Chmod(s.files, 0o755))
	for _, name := range []string{"work", "tmp"} {
		require.NoError(t, os.Mkdir(filepath.Join(s.disk, name), 0o755))
	}
	t.Cleanup(func() { s.sh(root, "rm -rf /__w/* /tmp/*") })
	s.sh(root, "chmod 1777 /tmp; chown "+service+":"+service+" /__w")
	return s
}

func (s *server) start(user, dir string, env proc.Env, args ...string) (string, error) {
	words := slices.Concat([]string{
		"bwrap", "--unshare-pid", "--die-with-parent", "--ro-bind", s.folder, "/", "--proc", "/proc", "--dev", "/dev", "--bind", s.disk + "/tmp", "/tmp",
		"--bind", s.disk + "/work", "/__w", "--bind", s.files, "/files", "--ro-bind", s.artifact, "/artifact", "--chdir", dir, "--clearenv",
	}, s.mounts, []string{"/bin/nsenter", "-S", user, "-G", user, "/bin/env"}, env.Pairs(), args)
	if os.Geteuid() != 0 {
		words = append([]string{"sudo", "-n"}, words...)
	}
	said, err := exec.Command(words[0], words[1:]...).CombinedOutput() //nolint:noctx // it also cleans up, after the test's context has ended
	return string(said), err
}

func (s *server) sh(user, script string) string {
	s.Helper()
	said, err := s.start(user, "/", proc.Env{"PATH": "/bin"}, "sh", "-ec", script)
	require.NoError(s, err, "%s\n%s", script, said)
	return said
}

// containerJob is one row of a job, by default of `test`.
type containerJob struct {
	spec, id, cell, user, run string
	// repository has the workspace, and imagePath is the PATH that the image declares.
	repository, imagePath string
	// killedAt names the step at which the machine stops.
	killedAt string
}

// played is what a job has shown. Each of the user's actions prints its PATH.
type played struct {
	log    string
	failed []string
	cell   result.Cell
}

type player struct {
	*server
	containerJob
	workspace string
	env       proc.Env
	added     []string
	values    map[string]string
}

func (s *server) play(job containerJob) (p played) {
	job.id = cmp.Or(job.id, "test")
	rendering := pipeline.Render(map[string][]byte{".github/specs/ci.yaml": []byte(job.spec)})
	for _, fault := range rendering.Diagnostics {
		require.NotEqual(s, diag.Error, fault.Severity, fault.Message)
	}
	workflow, _ := tree.Parse("", rendering.Workflows[0].Text)
	r := player{server: s, containerJob: job, workspace: "/__w/" + job.repository + "/src", values: map[string]string{
		"matrix.specc-cell": job.cell, "needs.specc-runner.outputs.sha256": s.sum, "job.status": "success", "runner.temp": "/__w/_temp", "github.run_id": job.run,
		"github.job": job.id,
	}}
	r.env = r.variables(workflow.Get("jobs", job.id, "env"))
	s.sh(service, "rm -rf /__w/_temp/* || true; mkdir -p /__w/_temp/_github_home /__w/_tool "+r.workspace)
	outer := s.mounts
	defer func() { s.mounts = outer }()
	if job.user == root {
		s.mounts = append(slices.Clone(outer), "--bind", s.disk+"/work/_temp/_github_home", "/github/home")
	}

	for _, step := range workflow.Get("jobs", job.id, "steps").Items {
		name, condition := step.Get("name").Str(), step.Get("if").Str()
		if job.killedAt != "" && name == job.killedAt {
			break
		}
		_, loaded := r.values["loaded"]
		if always := strings.HasPrefix(condition, "always()"); always && !loaded || !always && (p.failed != nil || condition != "") {
			continue
		}
		said, outputs, err := r.step(step)
		if p.log += "> " + name + "\n" + said; err != nil {
			p.failed, r.values["job.status"] = append(p.failed, name), "failure"
		}
		if step.Get("id").Str() == "specc-plan" {
			r.values["loaded"] = ""
		}
		if results := outputs["results"]; results != "" {
			require.NoError(s, json.Unmarshal([]byte(s.sh(root, "cat "+results+"/"+result.File)), &p.cell))
		}
	}
	s.Log(p.log)
	return p
}

func (r *player) render(text string) string {
	return regexp.MustCompile(`\$\{\{ (.*?) }}`).ReplaceAllStringFunc(text, func(braced string) string {
		source := braced[4 : len(braced)-3]
		if name, ok := strings.CutPrefix(source, "env."); ok {
			return r.env[name]
		}
		require.Contains(r, r.values, source)
		return r.values[source]
	})
}

func (r *player) variables(env *tree.Node) proc.Env {
	rendered := proc.Env{}
	for _, pair := range env.Entries() {
		rendered[pair.Key.Text] = r.render(pair.Value.Text)
	}
	return rendered
}

func (r *player) step(step *tree.Node) (said string, outputs map[string]string, err error) {
	shell, script := strings.Replace(step.Get("shell").Str(), `"{0}"`, "/files/script", 1), step.Get("run").Str()
	switch action, _, _ := strings.Cut(step.Get("uses").Str(), "@"); action {
	case "":
		shell = regexp.MustCompile(`^sh$`).ReplaceAllString(shell, "sh -e /files/script")
	case "actions/download-artifact":
		shell, script = "/bin/sh -e /files/script", r.render("to='"+step.Get("with", "path").Str()+"'; mkdir -p $to; cp /artifact/* $to")
	case "actions/checkout":
		shell, script = "/bin/sh -e /files/script", "rm -rf ./* .specc; mkdir src; echo 1 > src/file; command -v git || true"
	case "actions/upload-artifact":
		shell = "/bin/true"
	default:
		shell, script = "/bin/sh -e /files/script", `echo "action: $PATH"; `+step.Get("with", "does").Str()
	}
	env := proc.Env{
		"PATH": dockerPath, "HOME": "/github/home", "GITHUB_ACTIONS": "true", "GITHUB_EVENT_NAME": "push", "GITHUB_JOB": r.id, "GITHUB_RUN_ID": r.run,
		"GITHUB_RUN_ATTEMPT": "1", "GITHUB_WORKSPACE": r.workspace, "RUNNER_TEMP": "/__w/_temp", "RUNNER_TOOL_CACHE": "/__w/_tool",
		"RUNNER_WORKSPACE": filepath.Dir(r.workspace), "RUNNER_ENVIRONMENT": "self-hosted", "RUNNER_OS": "Linux", "RUNNER_ARCH": actions.RunnerArch(runtime.GOARCH),
	}
	if r.imagePath != "" {
		env["PATH"] = r.imagePath
	}
	maps.Copy(env, r.env)
	maps.Copy(env, r.variables(step.Get("env")))
	if r.added != nil {
		env["PATH"] = strings.TrimSuffix(strings.Join(r.added, ":")+":"+r.imagePath, ":")
	}
	for name, content := range map[string]string{"script": script, "GITHUB_ENV": "", "GITHUB_PATH": "", "GITHUB_OUTPUT": "", "GITHUB_STEP_SUMMARY": ""} {
		env[name] = "/files/" + name
		require.NoError(r, os.WriteFile(filepath.Join(r.files, name), []byte(content), 0o666))
		require.NoError(r, os.Chmod(filepath.Join(r.files, name), 0o666))
	}
	said, err = r.start(r.user, r.workspace, env, strings.Fields(shell)...)

	exported, unread := actions.ReadPairs(filepath.Join(r.files, "GITHUB_ENV"))
	require.NoError(r, unread)
	maps.Copy(r.env, exported)
	lines, unread := os.ReadFile(filepath.Join(r.files, "GITHUB_PATH"))
	require.NoError(r, unread)
	for line := range strings.FieldsSeq(string(lines)) {
		r.added = append([]string{line}, slices.DeleteFunc(r.added, func(other string) bool { return other == line })...)
	}
	outputs, unread = actions.ReadPairs(filepath.Join(r.files, "GITHUB_OUTPUT"))
	require.NoError(r, unread)
	return said, outputs, err
}
