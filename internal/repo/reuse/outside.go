package reuse

import (
	"io/fs"
	"net/textproto"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"example.com/specc/internal/model/licence"
	"example.com/specc/internal/syntax/diag"
)

const maxSize = 4 << 20

// A statement is what a repository says of a file, outside that file.
type statement struct {
	tags string // whole lines
	// overrides makes REUSE pass over the file's own tags.
	overrides bool
}

// IsOverridden reports whether REUSE.toml has a file's own tags passed over.
func IsOverridden(repo fs.FS, file string) bool { return fromTOML(repo, file).overrides }

// tagsOutside gives the SPDX lines that a sidecar, a REUSE.toml or dep5 states for a file.
func tagsOutside(repo fs.FS, file string) string {
	byPath := fromTOML(repo, file)
	if byPath.tags == "" {
		byPath.tags = fromDep5(repo, file)
	}
	sidecar := strings.TrimSpace(diag.Text([]byte(read(repo, file+Sidecar, headerSize))))
	switch {
	case sidecar == "" || byPath.overrides:
		return byPath.tags
	case licence.IsComplete(sidecar):
		return sidecar + "\n"
	}
	return sidecar + "\n" + byPath.tags
}

// fromTOML takes the last annotation that matches in the nearest REUSE.toml, unless one above overrides it.
func fromTOML(repo fs.FS, file string) (found statement) {
	for folder := file; folder != "." && fs.ValidPath(file); {
		folder = path.Dir(folder)
		var document struct {
			Annotations []struct {
				Path       any
				Precedence string
				Holders    any `toml:"SPDX-FileCopyrightText"`
				Licences   any `toml:"SPDX-License-Identifier"`
			}
		}
		if toml.Unmarshal([]byte(read(repo, path.Join(folder, tomlName), maxSize)), &document) != nil {
			continue // `reuse lint` reports that
		}
		for _, a := range slices.Backward(document.Annotations) {
			if matches(texts(a.Path), strings.TrimPrefix(file, folder+"/"), tomlWildcards) {
				if overrides := a.Precedence == "override"; overrides || found.tags == "" {
					found = statement{tagLines(texts(a.Holders), texts(a.Licences)), overrides}
				}
				break
			}
		}
	}
	return found
}

// texts reads a TOML value that is a string or a list of them.
func texts(value any) (all []string) {
	switch value := value.(type) {
	case string:
		return strings.Split(value, "\n")
	case []any:
		for _, item := range value {
			all = append(all, texts(item)...)
		}
	}
	return all
}

// fromDep5 takes the last paragraph that matches.
func fromDep5(repo fs.FS, file string) (tags string) {
	fields, name := map[string][]string{}, ""
	for line := range strings.SplitSeq(diag.Text([]byte(read(repo, dep5Path, maxSize)))+"\n", "\n") {
		switch {
		case strings.TrimSpace(line) == "":
			// The lines after a licence's name are its text.
			if licences := fields["License"]; licences != nil && matches(strings.Fields(strings.Join(fields["Files"], " ")), file, dep5Wildcards) {
				tags = tagLines(fields["Copyright"], licences[:1])
			}
			clear(fields)
		case line[0] == ' ' || line[0] == '\t':
			fields[name] = append(fields[name], line)
		case line[0] != '#':
			key, value, _ := strings.Cut(line, ":")
			name = textproto.CanonicalMIMEHeaderKey(key)
			fields[name] = []string{value}
		}
	}
	return tags
}

// These turn a pattern that has been through regexp.QuoteMeta into a regular expression.
var (
	dep5Wildcards = strings.NewReplacer(`\\\\`, `\\`, `\\\*`, `\*`, `\\\?`, `\?`, `\*`, `.*`, `\?`, `.`)
	tomlWildcards = strings.NewReplacer(`\\\\`, `\\`, `\\\*`, `\*`, `\*\*/`, `.*`, `\*\*`, `.*`, `\*`, `[^/]*`)
)

func matches(patterns []string, file string, wildcards *strings.Replacer) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := regexp.MatchString("^"+wildcards.Replace(regexp.QuoteMeta(pattern))+"$", file) // a faulty pattern matches nothing
		return matched
	})
}

func tagLines(holders, licences []string) string {
	var lines strings.Builder
	add := func(tag string, values []string) {
		for _, value := range values {
			if value = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(value), tag)); value != "" {
				lines.WriteString(tag + " " + value + "\n")
			}
		}
	}
	add(licence.CopyrightTag, holders)
	add(licence.IDTag, licences)
	return lines.String()
}
