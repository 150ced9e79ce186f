// Package stamp lets a generated file prove where it came from.
//
// A stamp is one line in a file's header. It holds digests of the inputs that
// the file was made from, of the file's own text, and of the action refs in
// it. Refs are digested apart from the text, because bots change them. Files
// that are the same in every repository carry no stamp: the manifest, which
// has one, lists their digests.
//
// The package serves specc and the checker that specc commits to a repository.
// What it writes is stored, so a change of meaning needs a new format number.
package stamp

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Format is the version of the stamps that this package writes and verifies.
const Format = 1

const marker = "specc-stamp: "

// Stamp is what a generated file says of itself.
type Stamp struct {
	Format  int
	Version string // of the specc that wrote the file
	Source  string // the input that a workflow is named after
	Inputs  Inputs
	Plan    string // the digest of the plan that a workflow runs
	Body    string // the digest of all other lines, action refs aside
	// pins has a digest for each action, so that the bumped ones can be named.
	pins []string
}

// Inputs are the digests of what a workflow is made from.
type Inputs struct{ Text, Refs string }

// A syntax hides the header from the programs that read one type of file.
type syntax struct{ opening, notice, stamp, end string }

var (
	hashSyntax = syntax{notice: "# ", stamp: "# "}
	goSyntax   = syntax{notice: "// ", stamp: "// "}
	jsonSyntax = syntax{opening: "{\n", notice: `  "$generated": "`, stamp: `  "$stamp": "`, end: `",`}
)

func syntaxOf(file string) syntax {
	switch path.Ext(file) {
	case ".go":
		return goSyntax
	case ".json":
		return jsonSyntax
	}
	return hashSyntax
}

// Apply puts a header above body, and returns the text with its completed stamp.
// A JSON body is an indented object. A notice that starts as a comment stands as it is.
func (s Stamp) Apply(file, notice string, body []byte) ([]byte, Stamp) {
	syn := syntaxOf(file)
	if strings.HasPrefix(notice, strings.TrimSpace(syn.notice)) {
		syn.notice = ""
	}
	head := syn.opening + syn.notice + notice + syn.end + "\n"
	rest, ok := strings.CutPrefix(string(body), syn.opening)
	if !ok || syn.opening == "" {
		rest = "\n" + rest
	}
	s.Format = Format
	s.Body, s.pins = digestBody(file, head+rest)
	return []byte(head + syn.stamp + marker + s.fields() + syn.end + "\n" + rest), s
}

func (s Stamp) fields() string {
	line := fmt.Sprintf("format=%d", s.Format)
	for _, field := range [][2]string{
		{"version", s.Version},
		{"source", (&url.URL{Path: s.Source}).EscapedPath()},
		{"inputs", s.Inputs.Text},
		{"refs", s.Inputs.Refs},
		{"plan", s.Plan},
		{"body", s.Body},
		{"pins", strings.Join(s.pins, ",")},
	} {
		if field[1] != "" {
			line += " " + field[0] + "=" + field[1]
		}
	}
	return line
}

// Cut parts a file into its stamp and all its other lines.
func Cut(file string, content []byte) (s Stamp, rest string, found bool) {
	text, syn := Text(content), syntaxOf(file)
	offset := 0
	for line := range strings.Lines(text) {
		if fields, ok := strings.CutPrefix(line, syn.stamp+marker); ok {
			return parse(strings.TrimSuffix(strings.TrimSpace(fields), syn.end)), text[:offset] + text[offset+len(line):], true
		}
		offset += len(line)
	}
	return Stamp{}, text, false
}

// parse passes over fields that it does not know, and leaves damaged ones
// empty, so that they match no digest.
func parse(line string) Stamp {
	fields := map[string]string{}
	for field := range strings.FieldsSeq(line) {
		name, value, _ := strings.Cut(field, "=")
		fields[name] = value
	}
	s := Stamp{
		Version: fields["version"],
		Inputs:  Inputs{fields["inputs"], fields["refs"]},
		Plan:    fields["plan"],
		Body:    fields["body"],
		pins:    strings.Split(fields["pins"], ","),
	}
	s.Format, _ = strconv.Atoi(fields["format"])
	s.Source, _ = url.PathUnescape(fields["source"])
	return s
}

// Text is a generated file as it was before git or an editor changed its line ends.
func Text(content []byte) string {
	return strings.ReplaceAll(string(bytes.TrimPrefix(content, []byte("\ufeff"))), "\r\n", "\n")
}

func digest[T string | []byte](parts ...T) string {
	sum := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(sum, "%d:", len(part))
		sum.Write([]byte(part))
	}
	return hex.EncodeToString(sum.Sum(nil)[:8])
}

func digestBody(file, text string) (body string, pins []string) {
	if !IsWorkflow(file) {
		return digest(text), nil
	}
	masked, uses := mask(text)
	refs := ByAction(uses)
	for _, action := range slices.Sorted(maps.Keys(refs)) {
		pins = append(pins, digestPin(refs[action]))
	}
	return digest(masked), pins
}

func digestPin(uses []Use) string {
	var parts []string
	for _, use := range uses {
		parts = append(parts, use.String())
	}
	return digest(parts...)[:8]
}
