package emit

import (
	"fmt"
	"slices"

	"example.com/specc/internal/syntax/tree"
)

const (
	runnerModule = ".specc/runner"
	installStep  = "specc-install"
	// runnerGoVersion is written out, so that a missing module gets its own message.
	runnerGoVersion = "1.26"
)

// Any job of a run can replace an artifact, so the binary is checked before it runs.
const installWithSh = `cd "$RUNNER_TEMP/specc"
binary=specc-$RUNNER_OS-$RUNNER_ARCH
sum=$({ sha256sum "$binary" 2>/dev/null || shasum -a 256 "$binary"; } | cut -c1-64)
case $SHA256 in *"$binary=$sum;"*) ;; *) echo "::error::$binary is missing or not the one that was built"; exit 1 ;; esac
mkdir bin
mv "$binary" bin/specc-step
chmod +x bin/specc-step
echo "$PWD/bin" >> "$GITHUB_PATH"
`

const installWithPowerShell = `Set-Location "$env:RUNNER_TEMP/specc"
$binary = "specc-$env:RUNNER_OS-$env:RUNNER_ARCH"
$sum = (Get-FileHash $binary -Algorithm SHA256).Hash.ToLower()
if (-not $env:SHA256.Contains("$binary=$sum;")) { throw "$binary is not the one that was built" }
$folder = New-Item bin -ItemType Directory
Move-Item $binary bin/specc-step.exe
[IO.File]::AppendAllText($env:GITHUB_PATH, $folder.FullName + [Environment]::NewLine)
`

const buildRunner = `test -d %[1]s || { echo "::error::%[1]s is not in the repository that was checked out. Run specc generate and commit .specc/; a spec cannot be called from another repository."; exit 1; }
go run -C %[2]s ./%[3]s distribute
`

// runnerJob builds the binary for every platform that the cells need, and decides which cells run.
func (w workflow) runnerJob() *tree.Node {
	outputs := tree.NewMap()
	names := []string{"prefix", "sha256"}
	if w.filtersInside() {
		names = append(names, "relevant")
	}
	for _, job := range w.Plan.Jobs {
		if job.Selective() {
			names = append(names, "cells-"+job.ID)
		}
	}
	for _, name := range names {
		outputs.Set(name, tree.String(tree.Braces("steps.build.outputs."+name)))
	}

	checkout := mapping("sparse-checkout", runnerModule).Set("persist-credentials", no())
	if w.filtersInside() {
		checkout.Set("fetch-depth", tree.Literal("2"))
	}
	// The workflow's own env reaches this job too, and must not change the binary.
	env := mapping("SPECC_PLAN", w.Plan.Digest, "CGO_ENABLED", "0", "GOFLAGS", "-trimpath -buildvcs=false", "GOWORK", "off")
	for _, name := range []string{"GOOS", "GOARCH"} {
		if w.root.Get("env", name) != nil {
			env.Set(name, tree.String(""))
		}
	}
	command := "cmd/" + w.Plan.Spec
	script := fmt.Sprintf(buildRunner, runnerModule+"/"+command, runnerModule, command)
	steps := tree.NewList(
		mapping("name", "Check out the runner", "uses", "actions/checkout").Set("with", checkout),
		mapping("name", "Set up Go", "uses", "actions/setup-go").Set("with", mapping("go-version", runnerGoVersion).Set("cache", no())),
		w.inWorkspace(mapping("name", "Build the runner", "id", "build").Set("env", env), nil).
			Set("shell", tree.String("sh")).Set("run", tree.String(script)),
		upload("Hand it on", "", tree.Braces("steps.build.outputs.prefix")+"-runner", tree.Braces("steps.build.outputs.folder")),
	)

	job := tree.NewMap().Set("runs-on", w.RunsOn).Set("timeout-minutes", tree.Literal("15"))
	if !w.sharesPermissions() {
		job.Set("permissions", readContents())
	}
	return job.Set("outputs", outputs).Set("steps", steps)
}

// installRunner fetches the binary and puts it on PATH. The condition that it
// returns holds once that has worked.
func (w workflow) installRunner(job *tree.Node, systems []string) (steps []*tree.Node, installed string) {
	download := mapping("name", tree.Braces(runnerOutput("prefix"))+"-runner", "path", "${{ runner.temp }}/specc")
	steps = append(steps, mapping("name", "Download the runner", "uses", "actions/download-artifact").Set("with", download))
	install := func(id, condition, shell, script string) {
		step := mapping("name", "Verify and install the runner", "id", id, "if", condition)
		w.inWorkspace(step.Set("env", mapping("SHA256", tree.Braces(runnerOutput("sha256")))), job)
		steps = append(steps, step.Set("shell", tree.String(shell)).Set("run", tree.String(script)))
	}
	installed = "steps." + installStep + ".outcome == 'success'"
	switch {
	case !slices.Contains(systems, "windows"):
		install(installStep, "", "sh", installWithSh)
	case len(systems) == 1:
		install(installStep, "", "powershell", installWithPowerShell)
	default:
		install(installStep, "runner.os != 'Windows'", "sh", installWithSh)
		install(installStep+"-windows", "runner.os == 'Windows'", "powershell", installWithPowerShell)
		installed += " || steps." + installStep + "-windows.outcome == 'success'"
	}
	return steps, installed
}
