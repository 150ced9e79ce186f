package compiler

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"example.com/specc/internal/model/catalog"
	"example.com/specc/internal/model/typed"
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
		// Larger runners have names of their owners' choice, such as windows_x64_16core and macOS14.
		for word := range strings.FieldsFuncSeq(strings.ToLower(label), func(r rune) bool { return r < 'a' || r > 'z' }) {
			m.os = cmp.Or(m.os, known.OSWords[word])
		}
	}
	return m
}

// checkMachineWords reports what a target says of its machine that would otherwise be passed over.
func (c *compiler) checkMachineWords(target typed.Target) {
	known := catalog.Get()
	check := func(value typed.Text, words map[string]string, usual string) {
		if word := strings.ToLower(value.Literal); word != "" && words[word] == "" {
			problem := c.problems.Errorf(value.Node.Pos, "bad-value", "unknown value %q for %q", value.Literal, value.Key.Text)
			problem.Hint = "specc runs on " + usual
			problem.Suggest(word, slices.Sorted(maps.Keys(words)))
			if words["x86"] != "" && meansX86(word) {
				problem.Hint = meant("x86")
			}
		}
	}
	check(target.OS, known.OSWords, "linux, macos or windows")
	// With a triple, arch may name the emulated processor.
	if !target.Triple.Given() && !target.Like.Given() {
		check(target.Arch, targetArchWords(), "x64, arm64 or x86; to build for another, give its `triple`")
	}
	vendor, arch := target.GPU.Vendor.Literal, target.GPU.Arch
	if vendor == "nvidia" && strings.HasPrefix(arch.Literal, "gfx") || vendor == "amd" && strings.HasPrefix(arch.Literal, "sm_") {
		c.problems.Errorf(arch.Node.Pos, "conflicting-keys", "%s is no architecture of the vendor %s", arch.Literal, vendor).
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
