package ci_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/internal/result"
)

const inBusybox = "on: push\njobs:\n  test:\n    runs-on: self-hosted\n    container: busybox\n    checkout: true\n"

func TestACellInABareRoot(t *testing.T) {
	t.Parallel()
	bare := newImage(t)
	for name, test := range map[string]func(*server){
		"as root and as another user":    runsAsAnyUser,
		"root's files are handed back":   handsBack,
		"after a job that was killed":    outlivesAKilledJob,
		"the job's PATH stays":           keepsPath,
		"git comes before the checkout":  installsGit,
		"what is missing is named":       namesWhatIsMissing,
		"a replaced binary is never run": refusesAnotherBinary,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newServer(t, bare))
		})
	}
}

const twoCells = inBusybox + `
    matrix: {kind: [good, bad]}
    artifacts: {made: $SPECC_BUILD/made}
    steps:
      - build: {run: test ! -e "$SPECC_BUILD/made" && cp src/file "$SPECC_BUILD/made"}
      - test: {run: 'echo 1..1; case $SPECC_CELL in */bad) echo not ok ;; *) echo ok ;; esac', format: tap}
      - bench: {run: cat src/file, samples: 2}
`

func runsAsAnyUser(s *server) {
	for _, user := range []string{root, service} {
		p := s.play(containerJob{spec: twoCells, cell: "good", user: user, run: "1", repository: "a"})
		assert.Empty(s, p.failed)
		assert.Equal(s, result.Passed, p.cell.Status)
		assert.Equal(s, 1, p.cell.Tests.Passed)
		assert.Empty(s, p.cell.Notes)
		assert.Regexp(s, `::warning.*::The checkout will be an archive, with no \.git .* git is not installed`, p.log)
	}
}

func handsBack(s *server) {
	s.sh(root, "mkdir /tmp/volume /tmp/outside; touch /tmp/volume/file /tmp/outside/file")
	s.sh(service, "mkdir -p /__w/a/src/.volume")
	s.mounts = []string{"--bind", s.disk + "/tmp/volume", "/__w/a/src/.volume"}
	p := s.play(containerJob{user: root, run: "1", repository: "a", spec: inBusybox + `
    steps:
      - run: |
          mkdir -p ~/.cache/a ../build "$RUNNER_TOOL_CACHE/go" "$RUNNER_TEMP/own/a" "$(printf 'odd\377/a')"
          ln -s /tmp/outside folder; ln -s /tmp/outside/file file
          mkdir -m 0 closed; touch other; chown 7:7 other; chown 8:8 .
          exit 1
`})
	s.mounts = nil
	assert.Equal(s, result.Failed, p.cell.Status)
	assert.NotContains(s, p.log, "stay root's")
	assert.Empty(s, s.sh(root, "find /__w ! -user "+service+" -o ! -group "+service))
	assert.Empty(s, s.sh(root, "find /tmp/volume /tmp/outside ! -user 0"))
}

func outlivesAKilledJob(s *server) {
	s.play(containerJob{spec: twoCells, cell: "good", user: root, run: "1", repository: "a", killedAt: "Judge the cell"})
	require.Contains(s, s.sh(root, "find /__w/_temp -user 0"), "specc-cell/")

	s.play(containerJob{spec: strings.Replace(twoCells, "test:", "early:", 1), id: "early", cell: "good", user: root, run: "1", repository: "a", killedAt: "Verify and install the runner"})

	p := s.play(containerJob{spec: twoCells, cell: "bad", user: service, run: "1", repository: "b"})
	assert.Equal(s, []string{"Test", "Judge the cell"}, p.failed)
	assert.Equal(s, "ci/test/bad", p.cell.ID)
	assert.Zero(s, p.cell.Tests.Passed)

	p = s.play(containerJob{spec: twoCells, cell: "good", user: root, run: "2", repository: "a"})
	assert.Empty(s, p.failed)
	assert.Equal(s, 1, strings.Count(s.sh(root, "ls /__w/_temp"), "specc-job-"))
	s.sh(service, "rm -r /__w/_temp/* /__w/a /__w/b")
}

func keepsPath(s *server) {
	const show = `echo step:\ "$PATH"`
	spec := inBusybox + `
    path: /spec
    steps:
      - uses: some/action@v1
      - run: ` + show + `
      - {run: '` + show + `', env: {PATH: '/step:/bin'}}
      - run: ` + show + `; printf PATH=/exported:/bin >> "$GITHUB_ENV"
      - run: ` + show + `
      - {uses: some/action@v1, with: {does: 'echo PATH=/by-action:/bin >> "$GITHUB_ENV"; echo /added >> "$GITHUB_PATH"'}}
      - uses: some/action@v1
      - {uses: some/action@v1, env: {PATH: '/action:/bin'}}
      - run: ` + show + `
`
	for _, job := range []struct{ env, imagePath, want string }{
		{"", "", dockerPath},
		{"", "/image:/bin", "/image:/bin"},
		{"    env: {PATH: '/job:/bin'}\n", "/image:/bin", "/job:/bin"},
	} {
		p := s.play(containerJob{spec: spec + job.env, user: root, run: "1", repository: "a", imagePath: job.imagePath})
		assert.Empty(s, p.failed)
		// The runner's own folders, and what GitHub keeps behind an action's PATH, are left out.
		log := regexp.MustCompile(`(?m)^(action: .*?:/bin):.*`).ReplaceAllString(regexp.MustCompile(`/__w/_temp/[^:\n]*:`).ReplaceAllString(p.log, ""), "$1")
		assert.Equal(s, []string{
			"action: /spec:" + job.want, "step: /spec:" + job.want, "step: /spec:/step:/bin", "step: /spec:" + job.want,
			"step: /spec:/exported:/bin", "action: /spec:/exported:/bin", "action: /added:/spec:/by-action:/bin", "action: /added:/spec:/action:/bin", "step: /added:/spec:/by-action:/bin",
		}, regexp.MustCompile(`(?m)^(action|step): .*`).FindAllString(log, -1))

		// With no action before them, the workflow tells the steps nothing.
		p = s.play(containerJob{spec: strings.Replace(spec, "- uses: some/action@v1", "- run: 'true'", 1) + job.env, user: root, run: "1", repository: "a", imagePath: job.imagePath})
		assert.Regexp(s, "(?s)step: [^\n]*:"+job.want+"\n.*step: [^\n]*:/step:/bin\n.*step: [^\n]*:"+job.want+"\n.*step: [^\n]*:/exported:/bin\n.*action: [^\n]*:/exported:/bin:", p.log)
	}
}

func installsGit(s *server) {
	// This apk provides the git of the version in its folder.
	s.sh(root, `mkdir /tmp/tools; cd /tmp/tools; echo '#!/bin/sh
[ "$1" = add ] || exit 0
echo "apk $*"; printf "#!/bin/sh\necho git version %s\n" "$(cat /tmp/tools/version)" > /tmp/tools/git; chmod +x /tmp/tools/git' > apk; chmod +x apk`)
	job := containerJob{spec: inBusybox + "    env: {PATH: '/tmp/tools:/bin'}\n    steps: [run: 'true']", user: root, run: "1", repository: "a"}
	for version, warns := range map[string]bool{"2.18.0": false, "2.9.5": true} {
		s.sh(root, "rm -f /tmp/tools/git; echo "+version+" > /tmp/tools/version")
		p := s.play(job)
		assert.Empty(s, p.failed)
		assert.Regexp(s, `(?s)\napk add[^\n]* git ca-certificates\n.*> Check out\n/tmp/tools/git\n`, p.log)
		assert.Equal(s, warns, strings.Contains(p.log, "will be an archive"), version)
	}
}

func namesWhatIsMissing(s *server) {
	for steps, want := range map[string]string{
		"    project: make\n": "not installed",
		"    steps: [bench: {run: cat src/file, samples: 2, baseline: HEAD~1}]\n":    "git is not installed",
		"    steps: [bench: {run: cat src/file, samples: 2, baseline: {tag: v*}}]\n": "git is not installed",
		"    steps: [{run: 'true', shell: bash}]\n":                                  "bash is not installed",
	} {
		p := s.play(containerJob{spec: inBusybox + steps, user: service, run: "1", repository: "a"})
		assert.Equal(s, result.Failed, p.cell.Status)
		assert.Contains(s, p.cell.Reason.String(), want)
	}
}

func refusesAnotherBinary(s *server) {
	job := containerJob{spec: twoCells, cell: "good", user: root, run: "1", repository: "a"}
	built := s.sum
	for _, s.sum = range []string{fullWidth(strings.Repeat("a0", 32)), ""} {
		assert.Contains(s, s.play(job).log, "is not the one that was built")
	}
	s.sum, s.artifact = built, s.TempDir()
	require.NoError(s, os.WriteFile(s.artifact+"/specc-Other", nil, 0o644))
	assert.Contains(s, s.play(job).log, "No runner was built for Linux")
}
