package emit

import (
	"slices"

	"example.com/specc/internal/syntax/tree"
)

// runFolder starts the name of each download. A reused machine may hold another run's, which the runner removes.
const runFolder = "${{ runner.temp }}/specc-run-${{ github.run_id }}"

// Any job of a run can replace an artifact, so the binary is checked before it runs. The download
// moves to a new folder first: what root leaves there is then in no later job's way.
const installWithSh = `# A reused machine may still hold an earlier job's folder.
bin=$(mktemp -d "$RUNNER_TEMP/specc-job-XXXXXX")
cd "$bin"
mv "../specc-run-$GITHUB_RUN_ID.$GITHUB_JOB" built
binary=built/specc-$RUNNER_OS-$RUNNER_ARCH
test -f "$binary" || { echo "::error::No runner was built for $RUNNER_OS $RUNNER_ARCH. Give this machine's target an os and an arch."; exit 1; }
sum=$({ sha256sum "$binary" 2>/dev/null || shasum -a 256 "$binary"; } | cut -c1-64)
` + whyFullWidth + `export LC_ALL=C
echo "$SHA256" | tr '\220-\231\201-\206' 0-9a-f | tr -dc 0-9a-f | grep -q "${sum:-none}" ||
  { echo "::error::$binary is not the one that was built"; exit 1; }
mv "$binary" specc-step
chmod 755 . specc-step
echo "$bin" >> "$GITHUB_PATH"
`

const whyFullWidth = "# SHA256 comes in full-width digits, since GitHub drops an output that contains a secret.\n"

// Windows PowerShell cannot load Get-FileHash where GitHub's runner was started from pwsh.
const installWithPowerShell = `$binary = "$env:RUNNER_TEMP/specc-run-${env:GITHUB_RUN_ID}.$env:GITHUB_JOB/specc-$env:RUNNER_OS-$env:RUNNER_ARCH"
$sum = [BitConverter]::ToString([Security.Cryptography.SHA256]::Create().ComputeHash([IO.File]::ReadAllBytes($binary))).Replace('-', '').ToLower()
` + whyFullWidth + `if (-not "$env:SHA256".Normalize('FormKC').Contains($sum)) { throw "$binary is not the one that was built" }
$bin = [IO.Directory]::CreateDirectory("$env:RUNNER_TEMP/specc-job-$(Get-Random)").FullName
[IO.File]::Move($binary, "$bin/specc-step.exe")
[IO.File]::AppendAllText($env:GITHUB_PATH, $bin + [Environment]::NewLine)
`

// installRunner puts the binary on PATH, in a job whose cells may run on the given systems.
func (w workflow) installRunner(job *tree.Node, systems []string) []*tree.Node {
	if !w.runner.isBuilt() {
		return []*tree.Node{w.runner.action()}
	}
	// A job that is cancelled after this leaves a folder of root's, which must not be in the way of the report.
	download := mapping("name", w.artifactPrefix()+"-runner", "path", runFolder+".${{ github.job }}")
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
