package buildsys

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/format/testlog"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
)

// uncountable ends a script or a make goal, whose tests cannot be counted. The
// drivers that it called may still have said that they ran none, and exited with 0.
// ownTests says that it has also started programs of its own, which may be tests.
func (r *testRun) uncountable(name string, err error, ownTests bool) error {
	signs := &r.signs
	switch driver := signs.Idle(); {
	case err != nil:
	case signs.BrokeOff():
		r.log.Add(testlog.Case{Name: name, Status: testlog.Failed, StandIn: true, Aborted: true, Details: &testlog.Details{
			Message: "a test program of cargo's exited with status 0 before its tests had ended",
		}})
		return nil
	case driver == "" || signs.Ran():
	case ownTests:
		r.w.Note("%s ran no test in %s; its other commands may have", say.Own(driver), name)
	default:
		r.whyNone = say.Sprintf("%s called %s, which ran none", name, say.Own(driver))
		return nil
	}
	r.uncounted = name
	return err
}

// startsOwnTests reports whether a script calls a test driver, and also a
// program that the cell has built or, after the last driver, any by a path.
func startsOwnTests(script proc.Command) bool {
	drives, own := readScript(textOf(script), script.Dir, 2)
	return drives && own
}

// callsOnlyMake holds for a script that is safe to run again as a dry run.
func callsOnlyMake(script proc.Command) bool {
	const command = `(?:cd|g?make)(?: [^\n;&|<>(` + "`" + `]*)?`
	text := strings.ReplaceAll(textOf(script), "$(nproc)", "1")
	return strings.Contains(text, "make") && regexp.MustCompile(`^\s*`+command+`(?:(?:[\n;]|&&)\s*`+command+`)*\s*$`).MatchString(text)
}

// textOf finds a script in the file that its shell is given, or else in the last argument.
func textOf(script proc.Command) string {
	for _, arg := range script.Args[1:] {
		if content := disk.Head(arg, 64<<10); len(content) > 0 {
			return string(content)
		}
	}
	return script.Args[len(script.Args)-1]
}

// readScript follows calls of the project's shell scripts, to a depth.
func readScript(text, dir string, depth int) (drives, own bool) {
	var (
		opening = regexp.MustCompile(`^(?:[\s(]|do |then |if |exec |\w+=\S* |\$SPECC_LAUNCHER )*`)
		driver  = regexp.MustCompile(`^(?:\S*/)?(?:ctest|g?make|ninja|cmake|meson|go|cargo)(?:\s|$)`)
		other   = regexp.MustCompile(`^(?:(?:ba)?sh +)?([\w.-]+/\S+|\S+\.sh)|^(?:python3?|pytest|perl)\b`)
		built   = false
	)
	text = strings.NewReplacer("\\\n", " ", `"`, "", "{", "", "}", "").Replace(text)
	for command := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("\n;&|", r) }) {
		command = opening.ReplaceAllString(command, "")
		switch called := other.FindStringSubmatch(command); {
		case driver.MatchString(command):
			drives, own = true, false
		case strings.HasPrefix(command, "$SPECC_BUILD/"):
			built = true
		case called != nil:
			own = true
			if inner := disk.Head(filepath.Join(dir, called[1]), 64<<10); depth > 0 && !slices.Contains(inner, 0) {
				if innerDrives, innerOwn := readScript(string(inner), dir, depth-1); innerDrives {
					drives, own = true, innerOwn
				}
			}
		}
	}
	return drives, own || built
}

// A ctestFolder is where ctest keeps its records, which tell what it ran even
// with -Q or with its output thrown away. The rest is how they were before a script.
type ctestFolder struct {
	path   string
	logged time.Time
	costs  []string
}

func watchCTest(folder string) ctestFolder {
	records := filepath.Join(folder, "Testing", "Temporary")
	c := ctestFolder{path: folder, logged: disk.Modified(filepath.Join(records, "LastTest.log"))}
	// The log holds only the last call. A line here has a test's name, its passes so far and their mean time.
	costs, _ := os.ReadFile(filepath.Join(records, "CTestCostData.txt")) // there is none before the first call
	c.costs = slices.Sorted(strings.Lines(string(costs)))
	return c
}

// tell adds what ctest has done since.
func (c ctestFolder) tell(signs *testlog.Signs) {
	now := watchCTest(c.path)
	if !now.logged.After(c.logged) {
		return
	}
	ran := slices.ContainsFunc(now.costs, func(line string) bool {
		_, known := slices.BinarySearch(c.costs, line)
		words := strings.Fields(line)
		return !known && len(words) > 0 && words[0] != "---" && (len(words) < 3 || words[len(words)-2] != "0")
	})
	signs.Add("ctest", ran)
}
