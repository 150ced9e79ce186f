package compiler

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"example.com/specc/internal/model/catalog"
	"example.com/specc/internal/syntax/tree"
)

// machine is what a `runs-on` tells about the machine. An empty os or arch is unknown.
type machine struct {
	os, arch string
	hosted   bool
	// open says that an expression chooses the machine at run time.
	open bool
}

func machineOf(runsOn *tree.Node) machine {
	known := catalog.Get()
	labels := labelsOf(runsOn)
	if len(labels) == 1 {
		if label, ok := known.HostedLabel(labels[0]); ok {
			return machine{os: label.OS, arch: label.Arch, hosted: true}
		}
	}
	m := machine{open: hasExpression(runsOn)}
	for _, label := range labels {
		if strings.Contains(label, "${{") {
			continue
		}
		for word := range strings.SplitSeq(strings.ToLower(label), "-") {
			m.os, m.arch = cmp.Or(m.os, known.OSWords[word]), cmp.Or(m.arch, known.ArchWords[word])
		}
	}
	return m
}

// checkMachineWords reports what a target says of its machine that would otherwise be passed over.
func (c *compiler) checkMachineWords(target *tree.Node) {
	known := catalog.Get()
	check := func(key string, words map[string]string, usual string) {
		value := target.Get(key)
		if word := strings.ToLower(value.Str()); word != "" && words[word] == "" {
			problem := c.problems.Errorf(value.Pos, "bad-value", "unknown value %q for %q", value.Text, key)
			problem.Hint = "specc runs on " + usual
			problem.Suggest(word, slices.Sorted(maps.Keys(words)))
		}
	}
	check("os", known.OSWords, "linux, macos or windows")
	// With a triple, arch may name the emulated processor.
	if target.Get("triple") == nil && target.Get("like") == nil {
		check("arch", known.ArchWords, "x64 or arm64; to build for another, give its `triple`")
	}
	vendor, arch := target.Get("gpu", "vendor").Str(), target.Get("gpu", "arch")
	if vendor == "nvidia" && strings.HasPrefix(arch.Str(), "gfx") || vendor == "amd" && strings.HasPrefix(arch.Str(), "sm_") {
		c.problems.Errorf(arch.Pos, "conflicting-keys", "%s is no architecture of the vendor %s", arch.Text, vendor).
			Hint = "amd's are such as gfx942, and nvidia's such as sm_90"
	}
}

func labelsOf(runsOn *tree.Node) []string {
	if runsOn.IsMap() {
		return append(strs(runsOn.Get("labels")), runsOn.Get("group").Str())
	}
	return strs(runsOn)
}

// assumedOS takes a machine whose labels name no system for Linux. It is empty
// when only the run can tell.
func (m machine) assumedOS() string {
	if m.os == "" && !m.open {
		return "linux"
	}
	return m.os
}

func (m machine) possibleOS() []string {
	if os := m.assumedOS(); os != "" {
		return []string{os}
	}
	return []string{"darwin", "linux", "windows"}
}
