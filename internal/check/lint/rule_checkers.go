package lint

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/tree"
)

// checkers exit with the program's own status unless they are told otherwise.
var checkers = []string{"compute-sanitizer", "cuda-memcheck", "valgrind"}

const exitOption = "--error-exitcode"

// cannotFail holds for a call of a checker that looks for errors, and is given no status for them.
func (j *auditedJob) cannotFail(c command) bool {
	text := strings.Join(c.args, " ")
	if !slices.Contains(checkers, c.name) || c.asksOnly() || c.has(exitOption) || containsAny(text, "callgrind", "cachegrind", "massif", "dhat") {
		return false
	}
	indirect := (strings.Contains(text, "$") || j.mentions("VALGRIND_OPTS")) && j.mentions(exitOption)
	return !indirect && !j.mentions("ERROR SUMMARY", ".valgrindrc") && !strings.Contains(j.repo.text(".valgrindrc"), exitOption)
}

func (j *auditedJob) warnOfChecker(at diag.Pos, c command) {
	j.Warnf(at, "checker-cannot-fail", "%s exits 0 after it has found errors", c.name).Hint = "add " + exitOption + "=1"
}

func auditCheckerExit(j *auditedJob) {
	for s, call := range search[*syntax.CallExpr](j, checkers...) {
		if c := s.command(call); len(c.args) > 0 && j.cannotFail(c) {
			j.warnOfChecker(s.at(c.word), c)
		}
	}
}

// auditCheckerVariables finds a checker that is the value of a variable, a
// matrix key or an option, from where some script puts it in front of a program.
func auditCheckerVariables(j *auditedJob) {
	if !j.mentions(checkers...) {
		return
	}
	type setting struct {
		name    string
		command command
		bare    bool // it is no path
		at      diag.Pos
	}
	var found []setting
	// Any other mention of the option may be added to the command where that is used.
	elsewhere := strings.Count(j.text, exitOption)
	add := func(name, value string, at func(word string) diag.Pos) {
		choices := []string{strings.Trim(value, `"'()`)}
		if strings.HasPrefix(choices[0], "${{") {
			choices = strings.Split(value, "'") // the texts that an expression chooses from
		}
		for _, choice := range choices {
			if c := commandIn(strings.Fields(choice)); slices.Contains(checkers, c.name) {
				found, elsewhere = append(found, setting{name, c, !strings.Contains(choice, "/"), at(c.name)}), elsewhere-strings.Count(choice, exitOption)
			}
		}
	}
	eachSetting("", j.settings(), func(key string, value *tree.Node) { add(key, value.Text, value.Find) })
	for s, node := range search[syntax.Node](j, checkers...) {
		from, _ := s.bounds(node)
		addText := func(name, value string) {
			add(strings.Trim(name, `"'-`), value, func(word string) diag.Pos {
				start := from + strings.Index(s.text(node), value) + strings.Index(value, word)
				return s.span(start, start+len(word))
			})
		}
		switch node := node.(type) {
		case *syntax.Assign, *syntax.Word:
			if name, value, ok := strings.Cut(s.text(node), "="); ok && !strings.ContainsAny(name, " \n") {
				addText(name, value)
			}
		case *syntax.CallExpr:
			if value, given := s.command(node).option("--wrap", "--wrapper", "-exec"); given && !strings.Contains(s.text(node), "="+value) {
				addText("wrapper", value)
			}
		}
	}
	for _, each := range found {
		hasOptions := len(each.command.args) > 0 && strings.HasPrefix(each.command.args[0], "-")
		if elsewhere == 0 && (hasOptions || each.bare && namesLauncher(each.name) || j.launchesWith(each.name)) && j.cannotFail(each.command) {
			j.warnOfChecker(each.at, each.command)
		}
	}
}

// eachSetting visits the scalars below a node, each with the nearest key above it.
func eachSetting(key string, n *tree.Node, visit func(key string, value *tree.Node)) {
	if n.IsScalar() && key != "name" {
		visit(key, n)
	} else if n.IsList() {
		for _, item := range n.Items {
			eachSetting(key, item, visit)
		}
	}
	for _, pair := range n.Entries() {
		eachSetting(pair.Key.Text, pair.Value, visit)
	}
}

// namesLauncher tells TEST_WRAPPER from a variable whose value is a mere label, as in MODE: valgrind.
func namesLauncher(name string) bool {
	return slices.ContainsFunc([]string{"wrap", "wrapper", "launcher", "emulator", "_runner", "test_prefix", "log_compiler"}, func(end string) bool {
		return strings.HasSuffix(strings.ToLower(name), end)
	}) || name == "exec"
}

// launchesWith reports whether a variable stands in front of a program in one of the job's scripts.
func (j *auditedJob) launchesWith(name string) bool {
	reference := regexp.MustCompile(`^"?\$(\{|\{\{ *[\w.-]+\.)?` + regexp.QuoteMeta(name) + `\b`)
	for s, call := range search[*syntax.CallExpr](j, name) {
		if c := s.command(call); len(c.args) > 0 && reference.MatchString(s.text(c.word)) {
			return true
		}
	}
	return false
}

// auditAnalyzer finds a build under clang's scan-build, which exits as the build does.
func auditAnalyzer(j *auditedJob) {
	if !j.mentions("scan-build") || j.mentions("--status-bugs", "sarif", "bugs found", "bug found") {
		return
	}
	for s, call := range search[*syntax.CallExpr](j, "scan-build") {
		c := s.command(call)
		reports, _ := c.option("-o")
		remedy := "add --status-bugs"
		switch {
		case c.asksOnly() || strings.Contains(s.source, "grep "):
			continue
		// Meson's target takes its command from SCANBUILD, which may name a script.
		case c.name == "ninja" && c.has("scan-build") && j.mentions("meson") && !j.mentions("SCANBUILD"):
			reports, remedy = "meson-logs/scanbuild", "set SCANBUILD to `scan-build --status-bugs`"
		case !strings.HasPrefix(c.name, "scan-build") || len(c.args) == 0 || onlyConfigures(c.args):
			continue
		}
		// The folder for the reports stays empty without a bug, which a script may test.
		if reports == "" || !j.looksInto(path.Clean(reports)) {
			j.Warnf(s.at(c.word), "checker-cannot-fail", "scan-build exits 0 after it has found bugs").Hint = remedy
		}
	}
}

func onlyConfigures(words []string) bool {
	has := func(names ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(names, programName(word)) })
	}
	return has("configure", "autogen.sh") || has("cmake", "meson") && !has("--build", "compile")
}

func (j *auditedJob) looksInto(folder string) bool {
	for s, stmt := range search[*syntax.Stmt](j, folder) {
		_, isTest := stmt.Cmd.(*syntax.TestClause)
		if c := s.command(stmt.Cmd); (isTest || slices.Contains([]string{"[", "test", "ls", "find", "grep", "rmdir"}, c.name)) && strings.Contains(s.text(stmt), folder) {
			return true
		}
	}
	return false
}
