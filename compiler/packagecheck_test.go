package compiler_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/runner/plan"
)

func TestListsAreJudgedByEachCellsManager(t *testing.T) {
	const mixed = "matrix: {target: [ubuntu-24.04, musl]}\n"
	for job, want := range map[string]string{
		"container: alpine\npackages: [a]":                                   "alpine has no apt, so the packages for apt are not installed there",
		"container: fedora:43\npackages: {apk: a}":                           "under `dnf`",
		"container: opensuse/leap\npackages: {dnf: a}":                       "with zypper in a `setup` step",
		"container: debian:12\npackages: {dnf: a}":                           "debian:12 has no dnf",
		"packages: {dnf: a}":                                                 "ubuntu-24.04 has no dnf",
		"runs-on: macos-15\npackages: {pacman: a}":                           "for pacman, and no cell of this job runs on Linux",
		"runs-on: windows-2025\npackages: {msys2: a}":                        "no cell of this job builds in it",
		"matrix: {toolchain: mingw, target: wine-x64}\npackages: {msys2: a}": "no cell of this job builds in it",
		"container: alpine:3.20\nmatrix: {sanitizer: asan+ubsan}":            "the gcc of alpine:3.20 has no sanitizers",
		mixed + "packages: [a]":                                              "under `apk`",

		mixed + "packages: {apt: a, apk: []}":                                    "",
		mixed + "packages: {apk: a}":                                             "",
		"packages: {apt: a, pacman: a}":                                          "",
		"container: ghcr.io/a/own\npackages: {dnf: a}":                           "",
		"container: alpine:3.20\nmatrix: {toolchain: clang, sanitizer: asan}":    "",
		"matrix: {toolchain: mingw, target: windows-2025}\npackages: {msys2: a}": "",
	} {
		_, faults := compileSource(source("project: cmake\n"+job, "targets: {musl: {container: alpine}}"))
		if want == "" {
			assert.Empty(t, describe(faults), job)
		} else if assert.Len(t, faults, 1, job) {
			assert.Contains(t, faults[0].Message+faults[0].Hint, want)
		}
	}
}

func TestListsAddUpFromTheToolchainAndTheTemplate(t *testing.T) {
	for _, manager := range []string{"apk", "dnf", "pacman"} {
		workflows, faults := compileSource(strings.ReplaceAll(source("extends: base\nmatrix: {toolchain: own}\ncontainer: ghcr.io/a/own\npackages: {pip: c}",
			"templates: {base: {project: make, packages: {KEY: b}}}\ntoolchains: {own: {like: gcc, packages: {KEY: a}}}"), "KEY", manager))
		require.Empty(t, describe(faults))
		packages := workflows[0].Plan.Jobs[0].Cells[0].Packages
		assert.Equal(t, []plan.Text{"a", "b"}, map[string][]plan.Text{"apk": packages.Apk, "dnf": packages.Dnf, "pacman": packages.Pacman}[manager])
	}
}
