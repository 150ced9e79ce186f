package compiler

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/specc/runner/plan"
)

var (
	buildCommand = sync.OnceValue(func() *regexp.Regexp {
		const compilers = `(cc|c\+\+|gcc|g\+\+|clang|clang\+\+)(-[0-9]+)?|nvcc|hipcc|rustc|"?\$\{?(CC|CXX)\}?"?`
		const builders = `make|ninja|cmake --(build|install)|meson (compile|install)|(cargo( \+\S+)?|go) (build|install)|(\S*/|(ba)?sh )build[\w-]*\.(sh|py)`
		return regexp.MustCompile(`(?m)(^|[;&|(])\s*(sudo |\w+=\S* )*(` + compilers + `|` + builders + `)(\s|;|$)`)
	})
	buildsAndRuns = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(cargo|go) (\+\S+ )?(bench|run|test|criterion)\b`) })
	makesTargets  = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(make|ninja|cmake --(build|install)|meson (compile|install)) [^\n;&|]*`)
	})
	isName       = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z_]`) })
	outputOption = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\s-o\s*(\S+)`) })
)

func words(script string) []string {
	return strings.FieldsFunc(script, func(r rune) bool { return strings.ContainsRune(" \t\n\"'/;", r) })
}

// checkRepeated warns when a gated program seems to come from a plain `run`, which the baseline does not repeat.
func (j *jobCompiler) checkRepeated(bench step, earlier []step) {
	if bench.Bench.Gate.Node == nil {
		return
	}
	measured := bench.script().Str()
	own := bench.Bench.Prepare.Node.Str() + "\n" + measured
	if buildCommand().MatchString(own) || buildsAndRuns().MatchString(own) {
		return
	}
	names := words(measured)
	var repeated string // the scripts of the build steps, each after a line break
	for _, s := range earlier {
		if s.Kind == plan.StepBuild {
			repeated += "\n" + s.script().Str()
		}
	}
	for _, s := range earlier {
		script := s.script().Str()
		if s.Kind != plan.StepRun || !buildCommand().MatchString(script) {
			continue
		}
		makesIt := slices.ContainsFunc(outputOption().FindAllStringSubmatch(script, -1), func(option []string) bool {
			name := path.Base(strings.Trim(option[1], `"';`))
			return slices.Contains(names, name) && !strings.Contains(repeated, option[1])
		})
		for _, command := range makesTargets().FindAllString(script, -1) {
			makesIt = makesIt || slices.ContainsFunc(words(command), func(word string) bool {
				return isName().MatchString(word) && slices.Contains(names, word) && !slices.Contains(words(repeated), word) && !strings.Contains(command, "-C "+word)
			})
		}
		if makesIt || repeated == "" && !s.setup {
			j.problems.Warnf(s.script().Pos, "not-repeated", "the baseline does not repeat this step, so the gate has no program of the baseline's to compare with").
				Hint = "write it as `build: {run: …}`"
		}
	}
}
