// Package licence has specc's licence, and finds the user's in a file's header.
package licence

import (
	_ "embed"
	"regexp"
	"strings"
	"sync"
)

// ID names specc's licence in SPDX's list.
const ID = "MIT"

// Text is the LICENSE at the top of specc's source, which a package cannot embed from here.
//
//go:embed LICENSE
var Text string

// Tags are the SPDX lines of a file that specc wrote, each behind a comment's mark such as "# ".
func Tags(mark string) string {
	return mark + "SPDX-FileCopyrightText: The specc authors\n" + mark + idTag + " " + ID + "\n"
}

const idTag = "SPDX-License-Identifier:"

// Identified reports whether a header names its licence for SPDX's tools.
func Identified(header string) bool { return strings.Contains(header, idTag) }

var legal = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)SPDX-|copyright|©|\blicen[cs]ed under\b|\blicen[cs]e:`)
})

// HeaderOf is the comments at the top of a YAML text, up to the last paragraph
// that speaks of copyright or a licence. It is empty if none does.
func HeaderOf(text string) string {
	var header, paragraphs string
	isLegal := false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		switch {
		case line == "---", strings.Contains(line, "yaml-language-server:"):
		case line == "":
			paragraphs, isLegal = paragraphs+"\n", false
		case line[0] != '#':
			return strings.TrimLeft(header, "\n")
		default:
			paragraphs += line + "\n"
			if isLegal = isLegal || legal().MatchString(line); isLegal {
				header = paragraphs
			}
		}
	}
	return strings.TrimLeft(header, "\n")
}
