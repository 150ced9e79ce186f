package reuse

import (
	"io/fs"
	"strings"
	"unicode/utf8"

	"example.com/specc/internal/model/licence"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/runner/stamp"
)

// Label gives a workflow's text as its spec must have it to keep the licence. What the
// repository says of the workflow from outside becomes a header, unless it says the same of
// the spec. It reports whether the spec and the workflow made from it will have a holder and a licence.
func Label(repo fs.FS, workflow, spec string, content []byte) (labelled []byte, complete bool) {
	header := licence.HeaderOf(diag.Text(content))
	if licence.IsComplete(header) {
		return content, true
	}
	tags := tagsOutside(repo, workflow)
	if tags != "" && (tags != tagsOutside(repo, spec) || tags != tagsOutside(repo, stamp.WorkflowOf(spec))) {
		content = withHeader(tags, content)
	}
	return content, licence.IsComplete(tags + header)
}

// withHeader keeps a text's byte-order mark first, and follows its line ends.
func withHeader(tags string, content []byte) []byte {
	text := string(content)
	if !utf8.Valid(content) {
		text = diag.Text(content) // REUSE finds no tag in UTF-16
	}
	end := "\n"
	if strings.Contains(text, "\r\n") {
		end = "\r\n"
	}
	rest := strings.TrimPrefix(text, "\ufeff")
	header := text[:len(text)-len(rest)]
	for line := range strings.Lines(tags) {
		if line = strings.TrimSpace(line); !strings.HasPrefix(line, "#") {
			line = strings.TrimSpace("# " + line)
		}
		header += line + end
	}
	return []byte(header + end + rest)
}
