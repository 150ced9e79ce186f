package lint

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"example.com/specc/internal/syntax/diag"
	"example.com/specc/spec"
)

// Candidate is a plain job that would gain from being managed.
type Candidate struct {
	Job    string
	Pos    diag.Pos
	System string   // the value for `project`
	Gains  []string // what specc would take over, each with its key
}

// buildSystems are tried in order, since CMake and autotools run make.
var buildSystems = []struct {
	name     string
	commands []string
}{
	{"cmake", []string{"cmake", "ctest"}},
	{"meson", []string{"meson"}},
	{"autotools", []string{"configure", "autoreconf", "autogen.sh"}},
	{"cargo", []string{"cargo"}},
	{"go", []string{"go"}},
	{"make", []string{"make", "gmake"}},
}

var gains = []struct {
	name  string
	signs []string
}{
	{"sanitizers (matrix.sanitizer)", []string{"sanitize", "SANITIZE", "SAN_OPTIONS", "SAN=", "-race", "valgrind", "miri"}},
	{"compilers (matrix.toolchain)", []string{"clang++", "clang-1", "clang-2", "gcc-", "g++-", "CC=", "rustup "}},
	{"emulation (matrix.target)", []string{"qemu"}},
	{"coverage (coverage)", []string{"--coverage", "gcov", "lcov", "llvm-cov", "-coverprofile"}},
	{"benchmarks (bench)", []string{"--benchmark_", "cargo bench", "-bench", "hyperfine"}},
	{"the compiler cache (cache)", []string{"ccache"}},
}

// Candidates finds the plain jobs that build and test native code.
func Candidates(s *spec.Spec) (candidates []Candidate) {
	for _, job := range s.Jobs {
		if job.Managed {
			continue
		}
		j := newAuditedJob(s.Root, job, nil)
		candidate := Candidate{Job: job.ID.Text, Pos: job.ID.Pos, System: j.buildSystem()}
		if candidate.System == "" || !j.runsPrograms() {
			continue
		}
		candidate.Gains = []string{"counted tests"}
		for _, gain := range gains {
			if job.Node.Search(gain.signs...) != nil {
				candidate.Gains = append(candidate.Gains, gain.name)
			}
		}
		candidates = append(candidates, candidate)
	}
	return candidates
}

func (j *auditedJob) buildSystem() string {
	var commands []string
	for s, call := range search[*syntax.CallExpr](j, "") {
		commands = append(commands, s.command(call).name)
	}
	for _, system := range buildSystems {
		if slices.ContainsFunc(system.commands, func(name string) bool { return slices.Contains(commands, name) }) {
			return system.name
		}
	}
	return ""
}
