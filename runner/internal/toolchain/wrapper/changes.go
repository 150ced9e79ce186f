package wrapper

import (
	"slices"
	"strings"
	"unicode"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/workspace"
)

// plain is the change that takes the cell's flags out of an object.
func (r request) plain(entry Compile, output string) []string {
	command := entry.Again(entry.Sources[0], output)
	command = slices.DeleteFunc(command, func(word string) bool { return strings.HasPrefix(word, "-") && slices.Contains(r.Flags, word) })
	if entry.droppedCommon() {
		command = append(command, common)
	}
	return command
}

// common lets several files define one variable, and leaves it without ASan's guards.
const common = "-fcommon"

// CommonMarker is a file that exists once a compile has gone without -fcommon.
func CommonMarker(w workspace.Workspace) string { return w.Keep.Path(commonMarker) }

const commonMarker = "without-common"

func (c Compile) droppedCommon() bool { return slices.Contains(c.Dropped, common) }

// weakenShared is for a project that needs -fcommon. The variables of which the
// linker has complained become weak, which merges them, and all others keep their guards.
func (r request) weakenShared(failure attempt) change {
	named := failure.names()
	return func(entry Compile, output string) []string {
		if !entry.droppedCommon() {
			return nil
		}
		var pragmas strings.Builder
		for line := range strings.Lines(r.output("nm", "-Pg", entry.Output)) {
			if fields := strings.Fields(line); len(fields) > 1 && fields[1] == "B" && named[fields[0]] {
				pragmas.WriteString("#pragma weak " + fields[0] + "\n")
			}
		}
		folder, name := owned.Beside(output + ".h")
		if pragmas.Len() == 0 || folder.WriteFile(name, []byte(pragmas.String())) != nil {
			return nil
		}
		return entry.Again(entry.Sources[0], output, "-include", folder.Path(name))
	}
}

// restoreCommon is the last resort for such a project.
func restoreCommon(failure attempt) change {
	return func(entry Compile, output string) []string {
		if !entry.droppedCommon() || !failure.complains("multiple definition", "duplicate symbol") {
			return nil
		}
		return entry.Again(entry.Sources[0], output, common)
	}
}

const noVptr = "-fno-sanitize=vptr"

// withoutVptr is for code that uses a class whose type information is hidden
// or was never made. UBSan's check of dynamic types is the only one to need it.
func withoutVptr(failure attempt) change {
	return func(entry Compile, output string) []string {
		if !failure.complains("typeinfo for") || !slices.Contains(entry.Sanitizers, "ubsan") || !IsCXX(entry.Sources[0]) {
			return nil
		}
		return entry.Again(entry.Sources[0], output, noVptr)
	}
}

// names holds each identifier in a complaint, whatever its language.
func (a attempt) names() map[string]bool {
	names := map[string]bool{}
	for name := range strings.FieldsFuncSeq(string(a.complaint), func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		names[name] = true
	}
	return names
}
