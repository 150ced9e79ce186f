package compiler_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachLabelGetsTheBinariesOfItsMachine(t *testing.T) {
	for platforms, labels := range map[string]string{
		"darwin/arm64":                "xcode-27 xcode-27-xlarge macos-14 macos-15-xlarge macos-26 macos-latest",
		"darwin/amd64":                "macos-14-large macos-15-intel macos-26-intel macos-26-large macos-latest-large",
		"linux/amd64":                 "ubuntu-26.04 ubuntu-latest ubuntu-slim",
		"linux/arm64":                 "ubuntu-22.04-arm ubuntu-26.04-arm",
		"windows/amd64":               "windows-2022 windows-2025-vs2026 windows-latest",
		"windows/arm64":               "windows-11-arm windows-11-vs2026-arm",
		"windows/amd64 windows/arm64": "windows-latest-8-cores Win2022-16core big_windows_box",
		"darwin/amd64 darwin/arm64":   "macOS14",
	} {
		for label := range strings.FieldsSeq(labels) {
			workflows, faults := compileSource(source("project: cmake\nruns-on: "+label, ""))
			require.Empty(t, describe(faults), label)
			assert.Equal(t, strings.Fields(platforms), workflows[0].Managed["test"].Platforms[0], label)
		}
	}
}
