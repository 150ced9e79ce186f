package emit

import (
	"slices"

	"example.com/specc/internal/syntax/tree"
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

// installRunner puts the binary on PATH, in a job whose cells may run on the given systems.
func (w workflow) installRunner(job *tree.Node, systems []string) []*tree.Node {
	if !w.runner.isBuilt() {
		return []*tree.Node{w.runner.action()}
	}
	download := mapping("name", w.artifactPrefix()+"-runner", "path", "${{ runner.temp }}/specc")
	steps := []*tree.Node{mapping("name", "Download the runner", "uses", "actions/download-artifact").Set("with", download)}
	install := func(condition, shell, script string) *tree.Node {
		step := mapping("name", "Verify and install the runner", "if", condition)
		w.inWorkspace(step.Set("env", mapping("SHA256", tree.Braces(runnerOutput("sha256")))), job)
		return step.Set("shell", tree.String(shell)).Set("run", tree.String(script))
	}
	switch {
	case !slices.Contains(systems, "windows"):
		return append(steps, install("", "sh", installWithSh))
	case len(systems) == 1:
		return append(steps, install("", "powershell", installWithPowerShell))
	}
	return append(steps, install("runner.os != 'Windows'", "sh", installWithSh), install("runner.os == 'Windows'", "powershell", installWithPowerShell))
}
