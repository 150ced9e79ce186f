package sanitizer

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/internal/base/argv"
	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/files/glob"
	"example.com/specc/runner/internal/format/finding"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/toolchain/launch"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// SARIFFile is the name of the findings in $SPECC_OUT.
const SARIFFile = "findings.sarif"

// mostPrinted is how many reports a step prints in full.
const mostPrinted = 20

// progress is how much of a log was read. A server may write on through later steps.
type progress struct {
	Size      int64 `json:"s"`
	Reports   int   `json:"r,omitempty"`
	Concluded bool  `json:"c,omitempty"`
}

// Collect reads the reports that were written since it last ran, merges them
// into w.Result.Findings, and returns them.
func Collect(w workspace.Workspace) (fresh []result.Finding, err error) {
	if len(w.Cell.Sanitize.Tools) > 0 {
		if fresh, err = collect(w); err != nil {
			return nil, say.Errorf("reading the sanitizer's reports: %w", err)
		}
	}
	for _, found := range fresh {
		w.Result.Findings, _ = finding.Merge(w.Result.Findings, found)
	}
	sarif, err := finding.SARIF(w.Cell.ID, w.Result.Findings, specFile(w))
	if err != nil {
		return fresh, err
	}
	return fresh, w.Out.WriteFile(SARIFFile, sarif)
}

// specFile stands in for the place of a finding that has none in the user's code.
func specFile(w workspace.Workspace) string {
	name, _, _ := strings.Cut(w.Cell.ID, "/")
	if file := ".github/specs/" + name + ".yml"; disk.Exists(w.Abs(file)) {
		return file
	}
	return ".github/specs/" + name + ".yaml"
}

type collector struct {
	w       workspace.Workspace
	st      *state
	sources *sources
	found   map[phase][]result.Finding
	remarks []string
}

func collect(w workspace.Workspace) ([]result.Finding, error) {
	leave(w)
	st, err := loadState(w)
	if err != nil {
		return nil, err
	}
	c := &collector{w: w, st: st, sources: newSources(w), found: map[phase][]result.Finding{}}
	if err := errors.Join(c.readFolder(building), c.readFolder(checking), c.readOwnLogs()); err != nil {
		return nil, err
	}
	c.print()
	if watcher, ok := w.Watcher.(*miriWatcher); ok {
		if watcher.parser.Finish().Concluded {
			st.Checked++
		}
		for _, report := range watcher.reports {
			c.add(checking, "", report)
		}
		watcher.reports = nil
	}
	return c.found[checking], w.Save(stateName, st)
}

func (c *collector) readFolder(p phase) error {
	entries, err := os.ReadDir(p.folder(c.w).Path())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		if entry.Type().IsRegular() {
			if err := c.readLog(p, p.folder(c.w).Path(entry.Name())); err != nil {
				return err
			}
		}
	}
	return nil
}

// readOwnLogs reads the reports that tests have sent to files of their own.
func (c *collector) readOwnLogs() error {
	for _, path := range ownLogs(c.w) {
		if err := c.readLog(checking, path); err != nil {
			return err
		}
	}
	return nil
}

func (c *collector) readLog(p phase, file string) error {
	info, err := os.Stat(file)
	key := shortPath(c.w, file)
	before := c.st.Logs[key]
	if err != nil || info.Size() == before.Size {
		return err
	}
	if info.Size() < before.Size {
		before = progress{} // a later process with the same id has replaced it
	}
	now := progress{Size: info.Size()}
	program, ours := logProgram(filepath.Base(file)), true
	var parser *finding.Parser
	// Valgrind names its program in the log, before any report.
	identify := func() {
		if command := argv.ResponseFile.Split(parser.Command()); len(command) > 0 {
			program, ours = filepath.Base(command[0]), c.sources.isProgram(command[0])
		}
	}
	parser = newParser(c.w.Cell, func(report finding.Report) {
		now.Reports++
		if identify(); now.Reports > before.Reports && ours {
			c.add(p, program, report)
		}
	})
	log, err := parseFile(parser, file, now.Size)
	if identify(); log.Concluded && !before.Concluded && ours {
		c.st.Checked++
	}
	if log.Remarks != "" && len(c.remarks) < mostPrinted && !slices.Contains(c.remarks, log.Remarks) {
		c.remarks = append(c.remarks, log.Remarks)
	}
	now.Concluded = log.Concluded
	c.st.Logs[key] = now
	return err
}

func newParser(cell *plan.Cell, each func(finding.Report)) *finding.Parser {
	switch checker, wraps := wrappingChecker(cell); {
	case !wraps:
		return finding.NewSanitizer(each)
	case checker.Kind == facts.Checker:
		return finding.NewValgrind(each)
	default:
		return finding.NewComputeSanitizer(checker.Name, each)
	}
}

func parseFile(parser *finding.Parser, path string, size int64) (finding.Log, error) {
	file, err := os.Open(path)
	if err != nil {
		return finding.Log{}, err
	}
	defer file.Close()
	_, err = io.Copy(parser, io.LimitReader(file, size))
	return parser.Finish(), err
}

// logProgram reads the name of a log, which is report.PROGRAM.PID.
func logProgram(name string) string {
	_, program, _ := strings.Cut(strings.TrimSuffix(name, filepath.Ext(name)), ".")
	return program
}

func (c *collector) add(p phase, program string, report finding.Report) {
	found, program := report.Locate(c.sources.find), strings.TrimSuffix(program, launch.Suffix)
	expected := false
	for i, expectation := range c.w.Cell.Sanitize.Expect {
		if matches(c.w, expectation, found, program) {
			c.st.Met[i], expected = true, true
		}
	}
	if expected {
		return
	}
	var kept bool
	if c.found[p], kept = finding.Merge(c.found[p], found); !kept {
		c.w.Note("only the first %d different findings are listed", finding.Most)
	}
}

func matches(w workspace.Workspace, expected plan.Expected, found result.Finding, program string) bool {
	kind, file, name := w.Text(expected.Kind), w.Expand(expected.File), w.Expand(expected.Program)
	// An entry whose values all came out empty names no report, and must not excuse every one.
	return kind+file+name != "" && (kind == "" || matchesKind(kind, found.Kind)) &&
		(file == "" || found.File != "" && (glob.Match(file, found.File) || glob.Match(file, path.Base(found.File)))) &&
		(name == "" || program != "" && glob.Match(path.Base(name), strings.TrimSuffix(program, ".exe")))
}

// matchesKind takes a glob, or whole words of the kind: leak matches memory-leak.
func matchesKind(pattern, kind string) bool {
	pattern, kind = strings.ToLower(strings.Join(strings.Fields(pattern), "-")), strings.ToLower(kind)
	return glob.Match(pattern, kind) || strings.Contains("-"+kind+"-", "-"+pattern+"-")
}

// print shows the reports, which the logs have taken away from standard error.
func (c *collector) print() {
	for _, remark := range c.remarks {
		fmt.Fprint(c.w.Log, remark)
	}
	for _, p := range []phase{building, checking} {
		for i, found := range c.found[p] {
			fmt.Fprintf(c.w.Log, "\n%s: %s (%s)\n", found.Tool, describe(found), result.Count(found.Count, "time"))
			if i < mostPrinted {
				fmt.Fprintln(c.w.Log, found.Report)
			}
		}
	}
	if built := c.found[building]; len(built) > 0 {
		c.w.Note("a program that the build ran has %s, not counted as findings; the first is %s",
			say.Own(result.Count(len(built), "report")), describe(built[0]))
	}
}

func describe(found result.Finding) string {
	if found.File == "" {
		return found.Kind + " in " + cmp.Or(found.Function, "an unknown place")
	}
	return fmt.Sprintf("%s at %s:%d", found.Kind, found.File, found.Line)
}

func noteExpectations(w workspace.Workspace, st *state) {
	for i, expected := range w.Cell.Sanitize.Expect {
		var fields []string
		for _, field := range [][2]plan.Text{{"kind", expected.Kind}, {"file", expected.File}, {"program", expected.Program}} {
			if value := w.Text(field[1]); value != "" {
				fields = append(fields, string(field[0])+": "+value)
			}
		}
		outcome := say.Own("did not occur")
		if st.Met[i] {
			outcome = "occurred"
		}
		w.Note("the expected report {%s} %s", strings.Join(fields, ", "), outcome)
	}
}
