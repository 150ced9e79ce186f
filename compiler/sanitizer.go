package compiler

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/specc/internal/base/argv"
	"example.com/specc/internal/base/facts"
	"example.com/specc/internal/model/typed"
	"example.com/specc/internal/syntax/shape"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/plan"
)

const noSanitizer = "none"

// sanitizerNames reads a value of the sanitizer axis as the catalog's names, sorted.
// The first word that it does not know comes back as unknown.
func sanitizerNames(value string) (names []string, unknown string) {
	for word := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == '+' || r == ',' }) {
		word = strings.TrimSpace(word)
		name := canonicalSanitizer(word)
		if name == "" && word != noSanitizer {
			return nil, word
		}
		if name != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), ""
}

func canonicalSanitizer(word string) string {
	for _, entry := range facts.Sanitizers() {
		if entry.Name == word || slices.Contains(entry.Aliases, word) {
			return entry.Name
		}
	}
	return ""
}

func knownSanitizers() []string {
	var names []string
	for _, entry := range facts.Sanitizers() {
		names = append(names, entry.Name)
	}
	slices.Sort(names)
	return names
}

// checkSanitizer reports a value of the sanitizer axis that can never work.
func (c *compiler) checkSanitizer(value *tree.Node) bool {
	names, unknown := sanitizerNames(value.Text)
	if unknown != "" {
		known := append(knownSanitizers(), noSanitizer)
		problem := c.problems.Errorf(value.Pos, "unknown-sanitizer", "unknown sanitizer %q", unknown)
		problem.Hint = "the sanitizers are " + strings.Join(known, ", ")
		for _, name := range known {
			known = append(known, facts.SanitizerNamed(name).Aliases...)
		}
		problem.Suggest(unknown, known)
		return false
	}
	for i, name := range names {
		for _, other := range names[i+1:] {
			if facts.SanitizerNamed(name).Excludes(facts.SanitizerNamed(other)) {
				c.problems.Errorf(value.Pos, "exclusive-sanitizers", "%s and %s cannot check the same build", name, other).
					Hint = fmt.Sprintf("give each a cell of its own: [%s, %s]", name, other)
				return false
			}
		}
	}
	return true
}

// sanitizerConflict says why the named sanitizer cannot work in the cell.
func (t traits) sanitizerConflict(name string) string {
	entry := facts.SanitizerNamed(name)
	compiler, platform := t.checkedCompiler(), t.programs()
	support, supported := entry.Compilers[compiler]
	cross, gpu := t.target.Cross, t.target.GPU
	switch {
	case t.target.crossesByTriple() && platform.OS == "windows" && len(t.toolchain.layers) == 0:
		return fmt.Sprintf("MinGW has no %s", name)
	case cross != nil && len(cross.Emulator) > 0 && !slices.Contains(entry.Emulated, "*") && !slices.Contains(entry.Emulated, cross.Processor):
		return fmt.Sprintf("%s does not work under an emulator of %s", name, cross.Processor)
	case entry.GPU != "" && gpu != nil && gpu.Vendor != entry.GPU:
		return fmt.Sprintf("%s needs an %s GPU", name, entry.GPU)
	case compiler == "":
		return "" // a compiler of the user's own is probed when the cell runs
	case !supported:
		return fmt.Sprintf("%s has no %s%s", compiler, name, t.alternatives(entry))
	case support.Nightly && !strings.HasPrefix(t.toolchain.Rust, "nightly"):
		return name + " needs the toolchain rust-nightly"
	case support.Family != "" && cmp.Or(t.toolchain.Family, support.Family) != support.Family:
		return fmt.Sprintf("%s for %s needs %s as the C compiler", name, compiler, support.Family)
	case compiler == "go" && len(t.sanitizers) > 1:
		return "go takes one sanitizer at a time"
	case cross != nil && compiler != t.toolchain.Family && len(support.Flags) > 0:
		return fmt.Sprintf("%s has no %s for cross builds", compiler, name)
	case platform.OS != "" && !onPlatform(support.Platforms, platform.OS, platform.Arch):
		return fmt.Sprintf("%s has no %s on %s", compiler, name, t.target.Name)
	}
	return ""
}

// alternatives names the other C compilers that have a sanitizer.
func (t traits) alternatives(entry facts.Sanitizer) string {
	families := slices.DeleteFunc(slices.Sorted(maps.Keys(entry.Compilers)), func(name string) bool { return name == "rust" || name == "go" })
	if len(families) == 0 || t.language() != facts.C {
		return ""
	}
	return "; it needs " + strings.Join(families, " or ")
}

func onPlatform(platforms []string, os, arch string) bool {
	return platforms == nil || slices.ContainsFunc(platforms, func(platform string) bool {
		platformOS, platformArch, _ := strings.Cut(platform, "/")
		return platformOS == os && (platformArch == "" || arch == "" || platformArch == arch)
	})
}

// checkSanitizeKeys reports settings that would never apply, such as those under a name that is no sanitizer's.
func (c *compiler) checkSanitizeKeys(written typed.Sanitize) {
	for _, expected := range written.Expect.Items {
		c.checkExpected(expected)
	}
	for _, tuning := range written.Rest.Items {
		if name := tuning.Key.Text; canonicalSanitizer(name) == "" {
			problem := c.problems.Errorf(tuning.Key.Pos, "unknown-key", "%q is neither a key of sanitize nor one sanitizer's name", name)
			problem.Suggest(name, append(shape.Keys("Sanitize"), knownSanitizers()...))
		} else if facts.SanitizerNamed(canonicalSanitizer(name)).Kind == facts.Hardening {
			for _, place := range []typed.Place{tuning.Options.Place, tuning.Suppressions.Place} {
				if place.Key != nil {
					c.problems.Errorf(place.Key.Pos, "unknown-key", "%s writes no reports, and so has no %s", name, place.Key.Text).Hint = "it takes only `flags`"
				}
			}
		}
	}
}

// sanitizerDefaults is the catalog's flags and options for the cell.
func (t traits) sanitizerDefaults() []plan.Sanitizer {
	var tools []plan.Sanitizer
	for _, name := range t.sanitizers {
		entry := facts.SanitizerNamed(name)
		tool := plan.Sanitizer{Name: name}
		switch compiler := t.checkedCompiler(); compiler {
		case "rust":
			tool.RustFlags = entry.Compilers[compiler].Flags
		case "go":
			tool.GoFlags, entry.Options = entry.Compilers[compiler].Flags, nil
		default:
			// An unknown compiler gets clang's spelling, which gcc shares.
			tool.Flags = entry.Compilers[cmp.Or(compiler, "clang")].Flags
		}
		options := map[string]string{}
		maps.Copy(options, entry.Options)
		maps.Copy(options, entry.OptionsOn[t.programs().OS])
		if cross := t.target.Cross; cross != nil && (len(cross.Emulator) > 0 || cross.GoArch != x86) {
			maps.Copy(options, entry.OptionsOn["emulated"])
		}
		if t.toolchain.CUDA != "" {
			maps.Copy(options, entry.OptionsOn["cuda"])
		}
		for _, option := range slices.Sorted(maps.Keys(options)) {
			tool.Options = append(tool.Options, plan.Variable{Name: option, Value: plan.Text(options[option])})
		}
		tools = append(tools, tool)
	}
	return tools
}

// sanitize reads the `sanitize` key.
func (c *compiler) sanitize(written typed.Sanitize, t traits) plan.Sanitize {
	c.checkSanitizeKeys(written)
	if len(t.sanitizers) == 0 {
		return plan.Sanitize{}
	}
	settings := written.Plan()
	settings.Tools, settings.Tuning = t.sanitizerDefaults(), map[string]plan.Tuning{}
	for _, tuning := range written.Rest.Items {
		if name := canonicalSanitizer(tuning.Key.Text); name != "" {
			planned := tuning.Plan()
			planned.Options = c.sanitizerOptions(tuning.Options)
			settings.Tuning[name] = planned
		}
	}
	return settings
}

// sanitizerOptions reads a mapping, or a string as ASAN_OPTIONS would hold it.
func (c *compiler) sanitizerOptions(written typed.Map[typed.Text]) []plan.Variable {
	if !written.Node.IsScalar() {
		return typed.Variables(written)
	}
	var options []plan.Variable
	for _, word := range typed.Texts(c.resolved().Split(written.Place, argv.SpecOptions)) {
		name, value, _ := strings.Cut(string(word), "=")
		if strings.Contains(name, "${{") {
			c.resolved().RefuseRunTime(written.Place)
			return nil
		}
		options = append(options, plan.Variable{Name: name, Value: plan.Text(value)})
	}
	return options
}
