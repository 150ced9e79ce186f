// Package plantext is a plan on its way to the runner: as the script of a
// workflow's step, or at the end of a binary.
//
// In a step it is JSON, with a line for each job, step and cell. There it is
// held to no limit on variables, and GitHub finds nothing in it to evaluate.
package plantext

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
)

// Format is the version of the plans that this release writes. A runner reads every
// earlier one, so it goes up whenever a plan can say what those runners would miss.
// A plan that names no format has the first.
const Format = 2

// maxReadable is the longest text that is left for people to read. A longer one is compressed.
const maxReadable = 24 << 10

// Encode writes a plan's JSON for a step. The caller's gzip must give the same bytes on every machine.
func Encode(planJSON []byte, gzip func([]byte) []byte) string {
	text := Inert(withLines(WithFormat(eachJob(planJSON, factor))))
	if len(text) <= maxReadable {
		return text + "\n"
	}
	var lines strings.Builder
	lines.WriteString("# To read it: base64 -d | gunzip\n")
	for line := range slices.Chunk(base64.StdEncoding.AppendEncode(nil, gzip([]byte(text))), 120) {
		lines.WriteString(string(line) + "\n")
	}
	return lines.String()
}

// WithFormat adds the format to the JSON of a plan that this release made.
func WithFormat(planJSON []byte) []byte {
	return append(fmt.Appendf(nil, `{"format":%d,`, Format), planJSON[1:]...)
}

// Decode gives the JSON of a step's plan, or of a plan that is JSON already.
func Decode(text []byte) ([]byte, error) {
	text = bytes.TrimSpace(text)
	for bytes.HasPrefix(text, []byte("#")) {
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	var err error
	if !bytes.HasPrefix(text, []byte("{")) {
		text, err = unzip(text)
	}
	var head struct{ Format int }
	if err == nil {
		err = json.Unmarshal(text, &head)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("the plan is damaged: %w; `specc generate` writes it again", err)
	case head.Format > Format:
		return nil, fmt.Errorf("the plan comes from a newer specc than this runner: its format is %d, and the runner reads up to %d. "+
			"Move to that release's runner: `specc pin` finds a published one, and `specc publish` makes one", head.Format, Format)
	}
	return eachJob(text, expand), nil
}

func unzip(text []byte) ([]byte, error) {
	unzipped, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(text)))
	if err != nil {
		return nil, err
	}
	// Drift reads the plans of other people's repositories.
	return io.ReadAll(io.LimitReader(unzipped, 256<<20))
}

// withLines starts a line for each job, and for each object in a job's own lists.
func withLines(compact []byte) string {
	var out strings.Builder
	var open []byte
	inString := false
	for i := 0; i < len(compact); i++ {
		switch c := compact[i]; {
		case inString && c == '\\':
			out.WriteByte(c)
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '{' || c == '[':
			if open = append(open, c); string(open) == "{[{" || string(open) == "{[{[{" {
				out.WriteString("\n" + strings.Repeat(" ", len(open)-1))
			}
		case c == '}' || c == ']':
			open = open[:len(open)-1]
		}
		out.WriteByte(compact[i])
	}
	return out.String()
}

// Inert escapes, in the strings of a JSON text, the start of an expression and what cannot be seen.
func Inert(text string) string {
	var out strings.Builder
	for _, r := range strings.ReplaceAll(text, "${{", `\u0024{{`) {
		if r == '\n' || unicode.IsPrint(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}
