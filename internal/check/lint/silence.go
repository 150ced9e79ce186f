package lint

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/specc/internal/syntax/diag"
)

var ignoreComment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`# *specc: *ignore +([a-z-]+(?: *, *[a-z-]+)*)`)
})

// Silence drops each warning that a comment `# specc: ignore CODE` turns off.
// The comment ends the warning's line, or stands alone on the line above.
func Silence(list diag.List, sources map[string][]byte) diag.List {
	ignored := map[string]map[int][]string{}
	return slices.DeleteFunc(slices.Clone(list), func(d *diag.Diagnostic) bool {
		if d.Severity != diag.Warning {
			return false
		}
		if ignored[d.Pos.File] == nil {
			ignored[d.Pos.File] = ignoredCodes(diag.Text(sources[d.Pos.File]))
		}
		return slices.Contains(ignored[d.Pos.File][d.Pos.Line], d.Code)
	})
}

// ignoredCodes lists, for each line's number, the codes that are off there.
func ignoredCodes(text string) map[int][]string {
	codes := map[int][]string{}
	if !strings.Contains(text, "specc:") {
		return codes
	}
	for i, line := range strings.Split(text, "\n") {
		match := ignoreComment().FindStringSubmatch(line)
		if match == nil {
			continue
		}
		number := i + 1
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			number++
		}
		codes[number] = append(codes[number], strings.Fields(strings.ReplaceAll(match[1], ",", " "))...)
	}
	return codes
}
