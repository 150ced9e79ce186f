package spec

import (
	"path"
	"slices"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/internal/model/knownfile"
	"example.com/specc/internal/syntax/shape"
	"example.com/specc/internal/syntax/tree"
)

// knownVersion is the format of specc-known.yaml that this release reads.
const knownVersion = "1"

// loadKnown reads the known findings.
func (l *loader) loadKnown(file string, data []byte) *tree.Node {
	root, faults := tree.Parse(file, data)
	if root == nil && faults[0].Code == "empty-file" {
		return nil
	}
	if l.faults = append(l.faults, faults...); root == nil {
		return nil
	}
	// The keys of another version may be right for that one.
	if version := root.Get("version"); version.IsScalar() && version.Text != knownVersion {
		fault := l.faults.Errorf(version.Pos, "known-version", "this specc reads version %s of the known findings, and not %q", knownVersion, version.Text)
		if fault.Hint = "write `version: " + knownVersion + "`"; strings.Trim(version.Text, "0123456789") == "" && version.Text > knownVersion {
			fault.Hint = "a newer specc wrote the file; upgrade this one"
		}
		return nil
	}
	checked, _ := l.check("Known", document(file, root), shape.Whole)
	for _, entry := range root.Get("findings").Each() {
		l.checkKnown(entry)
	}
	return checked
}

func (l *loader) checkKnown(entry *tree.Node) {
	if tool := entry.Get("tool"); strings.TrimSpace(tool.Str()) != "" {
		l.checkKnownTool(tool)
	}
	if kind := entry.Get("kind"); kind.Str() == "runtime-failure" {
		l.faults.Errorf(kind.Pos, "bad-known", "a runtime-failure cannot be accepted, since the checker gave up and checked nothing").Hint = "delete this entry"
	} else if kind.Str() == "memory-leak" && entry.Get("tool").Str() == "asan" {
		l.faults.Errorf(entry.Get("tool").Pos, "bad-known", "leaks are lsan's, also in an asan cell").Hint = "write `tool: lsan`"
	}
	file := entry.Get("file")
	if fault := knownfile.CheckSourceFile(&l.faults, file); fault == nil && file.IsScalar() && path.Clean(file.Text) != file.Text && file.Text != "" {
		l.faults.Errorf(file.Pos, "bad-file", "no finding can be in the file %q", file.Text).Hint = "write " + path.Clean(file.Text)
	}
	// With a key that is unknown, a misspelling is likelier.
	onlyRequired := entry.IsMap() && len(entry.Without("tool", "kind").Pairs) == 0
	if onlyRequired && len(entry.Pairs) == 2 {
		l.faults.Errorf(entry.Pos, "bad-known", "this entry has neither a file nor a function").Hint = "`specc accept` writes whole entries"
	}
}

func (l *loader) checkKnownTool(tool *tree.Node) {
	var names []string
	meant := ""
	for _, checker := range facts.SanitizersWhere(func(s facts.Sanitizer) bool { return s.Kind != facts.Hardening }) {
		if names = append(names, checker.Name); slices.Contains(checker.Aliases, tool.Text) {
			meant = checker.Name
		}
	}
	if !slices.Contains(names, tool.Text) {
		fault := l.faults.Errorf(tool.Pos, "unknown-sanitizer", "unknown tool %q", tool.Text)
		fault.Hint = "the tools are " + strings.Join(names, ", ")
		fault.Suggest(tool.Text, names).Suggest(meant, names)
	}
}
