package sanitizer

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/internal/base/argv"
	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/format/finding"
	"example.com/specc/runner/internal/instrument/incident"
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
		leave(w)
		if fresh, err = collect(w, nil); err != nil {
			return nil, err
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

// Attribute reads the reports of the tests that have just run, for the next Collect
// to return. owners fills in the tests of each report, also of one that is excused.
func Attribute(w workspace.Workspace, owners func(*incident.Incident)) error {
	if len(w.Cell.Sanitize.Tools) == 0 {
		return nil
	}
	_, err := collect(w, owners)
	return err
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
	sources *incident.Sources
	owners  func(*incident.Incident)
	found   map[phase][]result.Finding
	remarks []string
	// roots holds the excuses of each process's direct leaks.
	roots map[int][]incident.Excuse
	// launches is nil until it is needed.
	launches []start
}

func collect(w workspace.Workspace, owners func(*incident.Incident)) ([]result.Finding, error) {
	st, err := loadState(w)
	if err != nil {
		return nil, err
	}
	c := &collector{w: w, st: st, sources: incident.NewSources(w), owners: owners, found: map[phase][]result.Finding{}, roots: map[int][]incident.Excuse{}}
	if err := errors.Join(c.readFolder(building), c.readFolder(checking), c.readOwnLogs(), c.readCopies()); err != nil {
		return nil, say.Errorf("reading the sanitizer's reports: %w", err)
	}
	c.print()
	if watcher, ok := w.Watcher.(*miriWatcher); ok {
		if watcher.parser.Finish().Concluded && owners == nil {
			st.Checked++
		}
		for _, report := range watcher.reports {
			c.add(checking, 0, "", report)
		}
		watcher.reports = nil
	}
	fresh := st.Attributed
	for _, found := range c.found[checking] {
		fresh, _ = finding.Merge(fresh, found)
	}
	if st.Attributed = nil; owners != nil {
		st.Attributed = fresh
	}
	return fresh, w.Save(stateName, st)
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

func (c *collector) readCopies() error {
	if len(c.found[checking])+len(c.st.Attributed)+len(c.w.Result.Findings) > 0 {
		return nil
	}
	return c.readFolder(copied)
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
			program, ours = filepath.Base(command[0]), c.sources.IsProgram(command[0])
		}
	}
	parser = newParser(c.w.Cell, func(report finding.Report) {
		now.Reports++
		if identify(); now.Reports > before.Reports && ours {
			c.add(p, processOf(file), program, report)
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

func (c *collector) add(p phase, process int, program string, report finding.Report) {
	isCopy := p == copied
	if isCopy {
		p = checking
	}
	happened := incident.Incident{Finding: report.Locate(c.sources.Find), Process: process, Program: strings.TrimSuffix(program, launch.Suffix), Frames: report.Frames}
	roots := c.roots[process]
	if report.Indirect && (p != checking || happened.File == "" || slices.Contains(roots, incident.Expected)) {
		return
	}
	happened.Report = c.sources.Shorten(happened)
	if c.excuse(&happened); happened.Excuse == "" && p == checking {
		c.recognize(&happened, report)
	}
	// Direct leaks stand for the indirect ones. Known ones do not, since
	// LSan cannot tell what hangs on them from a new leak that is a cycle.
	if report.Indirect && (happened.Excuse != "" || slices.Contains(roots, "")) {
		return
	} else if !report.Indirect && report.Tool == "lsan" {
		c.roots[process] = result.AppendNew(roots, happened.Excuse)
	}
	if isCopy && happened.Excuse != "" {
		return
	}
	if c.owners != nil && p == checking {
		c.owners(&happened)
	}
	if happened.Excuse == incident.Known {
		c.keepKnown(happened.Finding)
	}
	if happened.Excuse != "" {
		return
	}
	var kept bool
	if c.found[p], kept = finding.Merge(c.found[p], happened.Finding); !kept {
		c.w.Note("only the first %d different findings are listed", finding.Most)
	}
}

// print shows the reports, which the logs have taken away from standard error.
func (c *collector) print() {
	for _, remark := range c.remarks {
		fmt.Fprint(c.w.Log, remark)
	}
	for _, p := range []phase{building, checking} {
		for i, found := range c.found[p] {
			fmt.Fprintf(c.w.Log, "\n%s: %s (%s)\n", found.Tool, describe(found), strings.Join(append([]string{result.Count(found.Count, "time")}, found.InTests()...), ", "))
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
	return found.Kind + " at " + found.Place()
}
