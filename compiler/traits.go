package compiler

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/internal/model/catalog"
	"example.com/specc/internal/model/typed"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/plan"
)

// The axes whose values the compiler understands.
const (
	toolchainAxis = "toolchain"
	sanitizerAxis = "sanitizer"
	targetAxis    = "target"
)

var typedAxes = []string{sanitizerAxis, toolchainAxis, targetAxis}

// traits is what a row's typed axes come to.
type traits struct {
	toolchain  toolchain
	target     target
	sanitizers []string
	system     string
	// assumedFamily is the machine's C compiler, when the toolchain has none.
	assumedFamily string
}

// checkTyped reports a value of a typed axis that names nothing.
func (c *compiler) checkTyped(axis string, value *tree.Node) (ok bool) {
	r := c.resolver(nil)
	switch {
	case !slices.Contains(typedAxes, axis), value.IsNull():
		return true
	case !value.IsScalar():
		c.problems.Errorf(value.Pos, "wrong-type", "a %s is a name", axis).
			Hint = "to keep settings of your own in the matrix, give this axis another name"
	case axis == sanitizerAxis:
		ok = c.checkSanitizer(value)
	case axis == toolchainAxis:
		_, ok = r.toolchain(value, nil)
	default:
		_, ok = r.targetLayers(value, nil)
	}
	return ok
}

// checkDefinitions reports a wrong `like`, also in a definition that no job uses.
func (c *compiler) checkDefinitions() {
	for _, axis := range []string{toolchainAxis, targetAxis} {
		for _, pair := range c.definitions(axis).Entries() {
			// All that is built on an overlong definition is overlong too.
			if !c.checkTyped(axis, pair.Key) && c.overlong {
				return
			}
		}
	}
	for _, target := range c.top.Targets.Items {
		c.checkMachineWords(target)
	}
}

// definitions is the spec's toolchains or its targets.
func (c *compiler) definitions(axis string) *tree.Node {
	if axis == toolchainAxis {
		return c.top.Toolchains.Node
	}
	return c.top.Targets.Node
}

// definition is nil for a name that the spec does not define.
func (c *compiler) definition(axis, name string) *tree.Node {
	if c.defined == nil {
		c.defined = map[[2]string]*tree.Node{}
		for _, axis := range []string{toolchainAxis, targetAxis} {
			for _, pair := range c.definitions(axis).Entries() {
				c.defined[[2]string{axis, pair.Key.Text}] = pair.Value
			}
		}
	}
	return c.defined[[2]string{axis, name}]
}

// tooManyLayers bounds the work of `like`, which can double with each definition.
func (c *compiler) tooManyLayers(like *tree.Node, layers int) bool {
	const most = 50
	if layers >= most && !c.overlong {
		c.problems.Errorf(like.Pos, "limit", "`like` passes the limit of %d definitions, one on top of another", most)
		c.overlong = true
	}
	return layers >= most
}

// likeCycle reports a cycle once: where it leads back to the definition that is written first.
func (c *compiler) likeCycle(axis string, name *tree.Node, within []string) {
	cycle, defined := within[slices.Index(within, name.Text):], keys(c.definitions(axis))
	if !slices.ContainsFunc(defined[:slices.Index(defined, name.Text)], func(earlier string) bool { return slices.Contains(cycle, earlier) }) {
		c.problems.Errorf(name.Pos, "like-cycle", "the %s %q is `like` itself: %s -> %[2]s", axis, name.Text, strings.Join(cycle, " -> "))
	}
}

func (j *jobCompiler) traits(row *tree.Node) (t traits, ok bool) {
	r := j.resolver(row)
	named := func(axis string) *tree.Node {
		if value := row.Get(axis); value.Str() != "" {
			return value
		}
		return nil
	}
	if t.target, ok = r.target(named(targetAxis), &j.written); !ok {
		return t, false
	}
	if name := named(toolchainAxis); name != nil {
		if t.toolchain, ok = r.toolchain(name, nil); !ok {
			return t, false
		}
	}
	t.sanitizers, _ = sanitizerNames(row.Get(sanitizerAxis).Str())
	// Of a project that is written out, the system alone is needed, which spares a large matrix the rest.
	t.system = string(typed.Reader{}.Project(typed.Of(r.resolve(j.written.Project.System.Node))).System.Plan())
	t.complete(j.choosesCompiler())
	return t, true
}

// choosesCompiler reports whether the job picks its C compiler without the toolchain axis.
func (j *jobCompiler) choosesCompiler() bool {
	project := j.written.Project
	return j.setsVariable("CC") || project.Preset.Node != nil || project.Defines.At("CMAKE_C_COMPILER").Node != nil
}

// complete adds the compilers that the project and the target imply.
func (t *traits) complete(ownCompiler bool) {
	known, os := catalog.Get(), t.target.assumedOS()
	switch facts.SystemNamed(t.system).Language {
	case facts.Rust:
		t.toolchain.Rust = cmp.Or(t.toolchain.Rust, plan.Installed)
	case facts.Go:
		t.toolchain.Go = cmp.Or(t.toolchain.Go, plan.Installed)
	}
	if t.toolchain.CC == "" && t.toolchain.CXX == "" && !ownCompiler {
		t.assumedFamily = known.DefaultToolchains[os]
		implied := ""
		// A cross compiler and MSVC's environment are not there by themselves.
		if t.target.Cross != nil || t.target.BuildArch != "" || os == "windows" && facts.SystemNamed(t.system).UsesMSVC {
			implied = t.assumedFamily
		}
		for _, name := range t.sanitizers {
			implied = cmp.Or(facts.SanitizerNamed(name).Compilers[t.checkedCompiler()].Family, implied)
		}
		if entry, ok := known.Toolchain(implied); ok {
			t.toolchain.add(toolchain{Toolchain: entry.Toolchain})
		}
	}
	if t.target.crossesByTriple() {
		t.toolchain.crossCompile(t.target.Cross)
	}
}

func (t traits) language() facts.Language {
	return facts.LanguageOf(t.system, t.toolchain.Rust, t.toolchain.Go)
}

// checkedCompiler is the compiler whose code the sanitizers check: rust, go,
// a C family, or empty when only the run can tell.
func (t traits) checkedCompiler() string {
	if language := t.language(); language == facts.Rust || language == facts.Go {
		return string(language)
	}
	return cmp.Or(t.toolchain.Family, t.assumedFamily)
}

// conflict says why the combination cannot work, or nothing when it can.
func (t traits) conflict() string {
	if reason := t.platformConflict(); reason != "" {
		return reason
	}
	for _, name := range t.sanitizers {
		if reason := t.sanitizerConflict(name); reason != "" {
			return reason
		}
	}
	if len(t.sanitizers) > 0 && t.clangLacksRuntime() {
		return fmt.Sprintf("%s has no sanitizer runtime for %s; use gcc, or define a toolchain that brings one", t.toolchain.Name, t.target.Cross.Triple)
	}
	return ""
}

// clangLacksRuntime reports a cross build with a distribution's clang, whose
// runtimes are for the machine's own system and processor family alone.
func (t traits) clangLacksRuntime() bool {
	cross := t.target.Cross
	return cross != nil && t.checkedCompiler() == "clang" && len(t.toolchain.layers) == 0 &&
		(!slices.Contains([]string{"amd64", x86}, cross.GoArch) || t.programs().OS == "windows")
}
