package buildsys

import (
	"context"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/checkout/worktree"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/format/testlog"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/toolchain/wrapper"
)

// noteClashes explains tests that failed because something else wants the heap, which all runtimes but UBSan take over.
func (r *testRun) noteClashes(ctx context.Context) {
	runtimes := facts.SanitizersWhere(func(s facts.Sanitizer) bool {
		return facts.Runtime.Is(s) && s.Name != "ubsan" && r.w.Cell.Sanitize.Has(s.Name)
	})
	if len(runtimes) == 0 || r.log.Count(testlog.Failed) == 0 {
		return
	}
	tool := say.Own(runtimes[0].Name)
	if r.failedInValgrind() {
		r.w.Note("a failed test seems to use valgrind, under which %s cannot run; %s", tool, r.valgrindSwitch(ctx))
	}
	if program := r.programWithOwnHeap(); program != "" {
		r.w.Note("%s has its own malloc, with which %s crashes or sees nothing; %s", program, tool, r.heapSwitch())
	}
}

// failedInValgrind is for suites that use valgrind wherever it is installed.
func (r *testRun) failedInValgrind() bool {
	for c := range r.log.With(testlog.Failed) {
		if c.Details != nil && strings.Contains(strings.ToLower(c.Output), "valgrind") {
			return true
		}
	}
	return false
}

func (p *project) programWithOwnHeap() string {
	compiles, _ := wrapper.Compiles(p.w) // without a journal there is only no note
	var programs []string
	for _, c := range compiles {
		if c.IsProgram() && c.Spared == "" {
			programs = append(programs, c.Output)
		}
	}
	for _, program := range slices.Sorted(slices.Values(programs)) {
		if slices.Contains(disk.OwnFunctions(program), "malloc") {
			return filepath.Base(program)
		}
	}
	return ""
}

// heapSwitch looks for an option of CMake's that is on, and whose name or help speaks of malloc.
func (p *project) heapSwitch() say.Text {
	enabled := regexp.MustCompile(`(?i)\boption\s*\(\s*(\w+)\s+"[^"]*"\s+(?:ON|TRUE)\b`)
	replaces := regexp.MustCompile(`(?i)(?:overrid|replac|use).*malloc`)
	for _, option := range enabled.FindAllSubmatch(disk.Head(filepath.Join(p.source, "CMakeLists.txt"), 256<<10), -1) {
		if p.Name == "cmake" && replaces.Match(option[0]) {
			return say.Sprintf("to turn that off, likely %s", p.edit("defines: {"+string(option[1])+": OFF}"))
		}
	}
	return say.Plain("turn that off in this cell")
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
