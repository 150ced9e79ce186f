package comment

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

const (
	// GitHub counts 65,536 characters; there are never more of those than bytes.
	longestBody = 65536
	// A call does not know how many others will share the comment.
	longestSharedSection = longestBody / 4
	// headerRoom is kept free for the first line to name one more section.
	headerRoom = 200
	separator  = "\n\n"
)

// body is a comment. Its first line is hidden, and holds these fields. They
// give each section's length, so no text in a section can pose as a boundary.
type body struct {
	Commit   string    `json:"commit"`
	Run      int64     `json:"run"`
	Sections []section `json:"sections"`
}

// section is the report of one call of the workflow.
type section struct {
	Call   string `json:"call"`
	Length int    `json:"length"`
	text   string
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("%x", sum[:8])
}

func marker(workflow string) string { return "<!-- specc-report " + workflow + " " }

// parse reads a comment that starts with marker. When someone has edited it,
// the sections from there on are lost.
func parse(marker, text string) body {
	var parsed body
	header, rest, _ := strings.Cut(strings.TrimPrefix(text, marker), " -->")
	if json.Unmarshal([]byte(header), &parsed) != nil {
		return body{}
	}
	for i, part := range parsed.Sections {
		after, found := strings.CutPrefix(rest, separator)
		if !found || part.Length < 0 || part.Length > len(after) {
			parsed.Sections = parsed.Sections[:i]
			break
		}
		parsed.Sections[i].text, rest = after[:part.Length], after[part.Length:]
	}
	return parsed
}

func (b body) format(marker string) string {
	header, _ := json.Marshal(b) // strings and numbers always marshal
	text := marker + string(header) + " -->"
	for _, part := range b.Sections {
		text += separator + part.text
	}
	return text
}

// with sets one call's section, as long as the others leave room for.
func (b body) with(marker, call string, longest int, render func(limit int) string) body {
	b.Sections = slices.DeleteFunc(slices.Clone(b.Sections), func(part section) bool { return part.Call == call })
	room := longestBody - headerRoom - len(b.format(marker))
	if longest < longestBody {
		room /= 2 // later calls need some too
	}
	text := strings.TrimSpace(render(min(longest, room)))
	b.Sections = append(b.Sections, section{Call: call, Length: len(text), text: text})
	slices.SortFunc(b.Sections, func(x, y section) int { return strings.Compare(x.Call, y.Call) })
	return b
}

func (b body) has(call string) bool {
	return slices.ContainsFunc(b.Sections, func(part section) bool { return part.Call == call })
}
