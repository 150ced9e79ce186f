package buildsys

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/checkout/worktree"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/format/testlog"
	"example.com/specc/runner/internal/say"
)

// noteOwnValgrind explains the failure of tests that use valgrind wherever it is
// installed. A runtime that replaces malloc, as all but UBSan do, cannot start under it.
func (r *testRun) noteOwnValgrind(ctx context.Context) {
	clashing := facts.SanitizersWhere(func(s facts.Sanitizer) bool {
		return facts.Runtime.Is(s) && s.Name != "ubsan" && r.w.Cell.Sanitize.Has(s.Name)
	})
	if len(clashing) == 0 {
		return
	}
	for c := range r.log.With(testlog.Failed) {
		if c.Details != nil && strings.Contains(strings.ToLower(c.Output), "valgrind") {
			r.w.Note("a failed test seems to use valgrind, under which %s cannot run; %s", say.Own(clashing[0].Name), r.valgrindSwitch(ctx))
			return
		}
	}
}

// valgrindSwitch looks for the project's way to do without: an option, or else a variable that a script reads.
func (p *project) valgrindSwitch(ctx context.Context) say.Text {
	const name = `((?:\w*_)?(?:(NO|DISABLE|SKIP|WITHOUT)|USE|ENABLE|WITH|RUN)_VALGRIND)\b`
	var (
		cmakeOption     = regexp.MustCompile(`(?i:option)\s*\(\s*` + name)
		configureOption = regexp.MustCompile(`AC_ARG_ENABLE\(\[?valgrind\b`)
		variable        = regexp.MustCompile(`\$[{(]?` + name)
		remedy          say.Text
	)
	for _, file := range slices.Sorted(maps.Keys(worktree.List(ctx, p.w, p.source).Files)) {
		isCMake := strings.HasSuffix(file, "CMakeLists.txt") || hasExtension(file, ".cmake")
		if strings.HasPrefix(file, ".") || !isCMake && !isMakefile(file) && !hasExtension(file, "", ".ac", ".sh", ".bash", ".test", ".in") {
			continue
		}
		text := disk.Head(p.w.Abs(file), 256<<10)
		option, read := cmakeOption.FindSubmatch(text), variable.FindSubmatch(text)
		switch {
		case p.Name == "cmake" && option != nil:
			return say.Sprintf("to turn that off, %s", p.edit("defines: {"+string(option[1])+": "+offValue(option, "OFF", "ON")+"}"))
		case p.Name == "autotools" && configureOption.Match(text):
			return say.Sprintf("to turn that off, %s", p.edit("args: --disable-valgrind"))
		case read != nil && !isCMake && remedy.IsZero():
			remedy = say.Sprintf("to turn that off, add `env: {%s: %s}` to the job (%s reads it)", string(read[1]), offValue(read, "0", "1"), say.Own(file))
		}
	}
	if remedy.IsZero() {
		return say.Plain("turn that off, or leave the test out")
	}
	return remedy
}

// offValue is no, or yes for a name such as NO_VALGRIND.
func offValue(match [][]byte, no, yes string) string {
	if len(match[2]) > 0 {
		return yes
	}
	return no
}
