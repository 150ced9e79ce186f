package compiler

import (
	"cmp"
	"path"
	"regexp"
	"strings"
	"sync"

	"example.com/specc/internal/base/facts"
	"example.com/specc/internal/model/catalog"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/plan"
)

const smallestXFS = 300 << 20

// checkMachine reports the keys that a cell's machine or compiler cannot honour.
func (j *jobCompiler) checkMachine(c *cell) {
	j.checkKernel(c)
	j.checkImage(c)
	// A switch that only the run can tell may be off there.
	if coverage := c.keys.Coverage; c.plan.Coverage != nil && !coverage.Enabled.Expression {
		const hint = "take `coverage` from the matrix, and leave it out of those cells"
		if c.traits.language() == facts.C && facts.Family(c.traits.toolchain.Family).LikeCL() {
			j.problems.Errorf(coverage.Key.Pos, "wrong-machine", "specc cannot measure coverage with %s", strings.Replace(c.traits.toolchain.Family, "msvc", "MSVC", 1)).Hint = hint
		}
		// The machine's own Rust may be a nightly one.
		rust := cmp.Or(c.traits.toolchain.Rust, plan.Installed)
		stable := c.traits.language() == facts.Rust && rust != plan.Installed && !strings.HasPrefix(rust, "nightly")
		if c.plan.Coverage.MinBranch != "" && (stable || c.traits.language() == facts.Go) {
			j.problems.Warnf(coverage.MinBranch.Key.Pos, "no-branches", "min-branch would check nothing, since Go and stable Rust count no branches").
				Hint = "use `min`, or a nightly Rust"
		}
		for _, name := range c.traits.sanitizers {
			if facts.SanitizerNamed(name).Kind == facts.Interpreter {
				j.problems.Errorf(coverage.Key.Pos, "wrong-machine", "%s interprets the tests, and counts no lines", name).Hint = hint
			}
		}
	}
}

// foreign reports whether the machine is known to run another system than Linux.
func (t target) foreign() bool { return cmp.Or(t.os, "linux") != "linux" }

// certainty is a warning where the system is only guessed from a word in a label.
func (t target) certainty() diag.Severity {
	if t.hosted || t.statesOS {
		return diag.Error
	}
	return diag.Warning
}

func (j *jobCompiler) checkKernel(c *cell) {
	target := c.traits.target
	const hint = "it needs Linux; take it from the matrix to leave it out of the other cells"
	for _, setting := range c.keys.Sysctl.Items {
		if name := setting.Key.Text; name == "" || strings.ContainsAny(name[:1], "./") || strings.HasPrefix(path.Clean(name), "..") {
			j.problems.Errorf(setting.Key.Pos, "bad-name", "%q is not the name of a kernel setting", name).Hint = "write it as sysctl does: vm.max_map_count"
		} else if target.foreign() && setting.Plan() != "" {
			j.problems.Warnf(c.keys.Sysctl.Key.Pos, "wrong-machine", `"sysctl" sets nothing on %s`, target.Name).Hint = hint
		}
	}
	for _, filesystem := range c.keys.Filesystems.Items {
		switch size := filesystem.Size; {
		case target.foreign():
			fault := j.problems.Errorf(c.keys.Filesystems.Key.Pos, "wrong-machine", "no filesystem can be mounted on %s", target.Name)
			fault.Severity, fault.Hint = target.certainty(), hint
		case size.Known() && size.Literal == 0:
			j.problems.Errorf(size.Node.Pos, "bad-value", "a filesystem needs a size above 0")
		case size.Known() && size.Literal < smallestXFS && filesystem.Type.Literal == "xfs":
			j.problems.Errorf(size.Node.Pos, "bad-value", "xfs needs a size of at least 300M")
		}
	}
}

func (j *jobCompiler) checkImage(c *cell) {
	target := c.traits.target
	if target.image == nil {
		return
	}
	warn := func(at *tree.Node, hint, format string, args ...any) {
		j.problems.Warnf(at.Pos, "wrong-machine", format, args...).Hint = hint
	}
	image := catalog.Get().Image(target.image.Text)
	switch {
	case target.foreign() && !mayBeEmpty(target.image.Text):
		fault := j.problems.Errorf(target.image.Pos, "wrong-machine", "GitHub runs containers on Linux alone, and not on %s", target.Name)
		fault.Severity, fault.Hint = target.certainty(), "give the container to a target of its own"
	case image.OldLibc:
		warn(target.image, "use a newer image, and bring the old compiler as a toolchain",
			"%s is too old for the actions that every cell uses, which need glibc 2.28", target.image.Text)
	case image.Musl && target.arch == "arm64":
		warn(target.image, "use an image with glibc there", "the actions that every cell uses run in Alpine on x64 alone")
	}
	for _, name := range c.traits.sanitizers {
		if c.traits.checkedCompiler() == "gcc" && facts.SanitizerNamed(name).Compiled() && gccWithoutSanitizers().MatchString(target.image.Text) {
			warn(target.image, "use clang, a newer Alpine, or an image with glibc", "the gcc of %s has no sanitizers", target.image.Text)
		}
	}
}

// gccWithoutSanitizers matches the musl images from before Alpine built gcc's runtimes.
var gccWithoutSanitizers = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`alpine:?3\.(1?[0-9]|2[01])\b|musllinux_1_1_`)
})
