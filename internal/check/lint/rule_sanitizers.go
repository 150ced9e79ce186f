package lint

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"example.com/specc/internal/base/facts"
	"example.com/specc/internal/syntax/diag"
)

var sanitizeFlag = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(-fsanitize|-fno-sanitize|-Z ?sanitizer)=['"]?([a-z,-]+)`)
})

// sanitizersIn lists the sanitizers that the flags in a text leave on.
func sanitizersIn(text string) (on []string) {
	for _, match := range sanitizeFlag().FindAllStringSubmatch(text, -1) {
		names := strings.Split(match[2], ",")
		if match[1] == "-fno-sanitize" {
			on = slices.DeleteFunc(on, func(name string) bool { return slices.Contains(names, name) || match[2] == "all" })
		} else {
			on = append(on, names...)
		}
	}
	return on
}

// flagSet is flags that reach one build together.
type flagSet struct {
	text string
	at   diag.Pos
}

// flagSets finds sanitizer flags in a job's commands, variables and matrix.
func (j *auditedJob) flagSets() (sets []flagSet) {
	add := func(text string, from int, place func(from, to int) diag.Pos) {
		if i := max(strings.Index(text, "-fsanitize="), strings.Index(text, "-Zsanitizer=")); i >= 0 {
			sets = append(sets, flagSet{text, place(from+i, from+i+strings.IndexAny(text[i:]+" ", " \"'\n"))})
		}
	}
	if !j.mentions("-fsanitize=", "-Zsanitizer=") {
		return nil
	}
	for scalar := range j.settings().Scalars() {
		add(scalar.Text, 0, scalar.At)
	}
	for s, stmt := range search[*syntax.Stmt](j, "-fsanitize=", "-Zsanitizer=") {
		switch stmt.Cmd.(type) {
		case *syntax.CallExpr, *syntax.DeclClause:
			if from, _ := s.bounds(stmt.Cmd); s.inner(stmt) == nil {
				add(s.text(stmt.Cmd), from, s.span)
			}
		}
	}
	return sets
}

var (
	// fatalUBSan are the ways of making a report count.
	fatalUBSan = []string{"-fno-sanitize-recover", "-fsanitize-trap", "-fsanitize-undefined-trap-on-error", "halt_on_error=1", "halt_on_error=true"}
	// readsUBSan are signs that the job, or its test driver, deals with the reports itself.
	readsUBSan = []string{"runtime error", "log_path", "meson test"}
)

func auditUBSan(j *auditedJob) {
	if !j.mentions("-fsanitize=") || j.mentions(fatalUBSan...) || j.mentions(readsUBSan...) || !j.runsPrograms() {
		return
	}
	if slices.ContainsFunc([]string{"CMakeLists.txt", "meson.build", "Makefile", "Makefile.am", "configure.ac"}, func(file string) bool { return containsAny(j.repo.text(file), fatalUBSan...) }) {
		return
	}
	for _, set := range j.flagSets() {
		if slices.ContainsFunc(j.variants(set.text), func(text string) bool { return slices.Contains(sanitizersIn(text), "undefined") }) {
			j.Warnf(set.at, "ubsan-cannot-fail", "UBSan prints its reports and exits 0, so this job passes whatever it finds").
				Hint = "add -fno-sanitize-recover=all, or set UBSAN_OPTIONS=halt_on_error=1"
			return
		}
	}
}

// runsPrograms tells a job that tests from one that only checks that the code builds.
func (j *auditedJob) runsPrograms() bool {
	for s, call := range search[*syntax.CallExpr](j, "") {
		c := s.command(call)
		if c.runsTests() || c.word != nil && (isBuiltProgram(s.text(c.word)) || strings.Contains(strings.ToLower(c.name), "test") && c.name != "test") {
			return true
		}
	}
	return false
}

// exclusivePair finds two names after -fsanitize= that no build can have together.
func exclusivePair(checks []string) (first, second string, found bool) {
	on := facts.SanitizersWhere(func(s facts.Sanitizer) bool { return s.Compiled() && slices.Contains(checks, s.Check) })
	for i, sanitizer := range on {
		if at := slices.IndexFunc(on[i:], sanitizer.Excludes); at >= 0 {
			return sanitizer.Check, on[i+at].Check, true
		}
	}
	return "", "", false
}

func auditExclusiveSanitizers(j *auditedJob) {
	for _, set := range j.flagSets() {
		for _, text := range j.variants(set.text) {
			if first, second, found := exclusivePair(sanitizersIn(text)); found {
				j.Warnf(set.at, "exclusive-sanitizers", "the %s and %s sanitizers cannot be in one build", first, second).
					Hint = "give each a job, or a matrix value, of its own"
			}
		}
	}
}
