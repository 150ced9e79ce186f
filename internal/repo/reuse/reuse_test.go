package reuse

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"

	"example.com/specc/internal/model/licence"
)

type files map[string]string

func (f files) fs() fstest.MapFS {
	repo := fstest.MapFS{}
	for name, text := range f {
		repo[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return repo
}

func tags(mark, holder, id string) string {
	return mark + licence.CopyrightTag + " " + holder + "\n" + mark + licence.IDTag + " " + id + "\n"
}

func TestIsFollowed(t *testing.T) {
	tagged := tags("// ", "A", "(ISC OR Zlib)")
	for name, c := range map[string]struct {
		files
		want bool
	}{
		"REUSE.toml":                {files{"REUSE.toml": "version = 1"}, true},
		"dep5":                      {files{".reuse/dep5": "Format: x"}, true},
		"tags and their text":       {files{"LICENSES/Zlib.txt": "", "src/a/a.c": tagged}, true},
		"tags and others' texts":    {files{"LICENSES/CC0-1.0.txt": "", "LICENSES/README.md": "", "a.c": tagged}, true},
		"tags alone":                {files{"LICENSE": "", "a.c": tagged}, false},
		"texts alone":               {files{"LICENSES/Apache-2.0.txt": "", "a.c": "int a;"}, false},
		"texts by their projects":   {files{"LICENSES/NUMPY_LICENSE": "", "LICENSES/SIX": "", "a.c": tagged}, false},
		"texts in folders":          {files{"LICENSES/preferred/GPL-2.0": "", "a.c": tagged}, false},
		"the only tags are specc's": {files{"LICENSES/MIT.txt": "", ".specc/manifest": licence.Tags("# ")}, false},
	} {
		assert.Equal(t, c.want, IsFollowed(c.fs()), name)
	}
}

func TestHasText(t *testing.T) {
	for file, want := range map[string]bool{
		"MIT.txt": true, "MIT.md": true, "MIT": true, "more/MIT.txt": true, "MIT-0.txt": false, "MIT.license": false, "MIT/a.txt": false,
	} {
		assert.Equal(t, want, HasText(files{"LICENSES/" + file: ""}.fs(), "MIT"), file)
	}
}

func TestLabel(t *testing.T) {
	const workflow, spec, text = ".github/workflows/a.yml", ".github/specs/a.yml", "on: push\n"
	dep5 := func(patterns, holder string) string {
		return "\n# Why.\nFiles: " + patterns + "\nCopyright: " + holder + "\nLicense: ISC\n Its text.\n"
	}
	toml := func(pattern, holder, more string) string {
		return "[[annotations]]\npath = " + pattern + "\nSPDX-FileCopyrightText = '" + holder + "'\nSPDX-License-Identifier = ['ISC']\n" + more + "\n"
	}
	header := tags("# ", "A", "ISC") + "\n"
	for name, c := range map[string]struct {
		files
		header   string
		complete bool
	}{
		"nothing":             {files{".reuse/dep5": dep5("src/*", "A")}, "", false},
		"a sidecar":           {files{workflow + ".license": tags("", "A", "ISC"), ".reuse/dep5": dep5("*", "B")}, header, true},
		"half a sidecar":      {files{workflow + ".license": "# Copyright A"}, "# Copyright A\n\n", false},
		"dep5 has both":       {files{".reuse/dep5": dep5(".github/*", "A")}, "", true},
		"dep5's last":         {files{".reuse/dep5": dep5("*", "B") + dep5("a\n */workflows/?.yml", "A")}, header, true},
		"two holders":         {files{".reuse/dep5": dep5(workflow, "\n B\n A")}, "# " + licence.CopyrightTag + " B\n" + header, true},
		"TOML has both":       {files{"REUSE.toml": toml("'**/*.yml'", "A", "")}, "", true},
		"one star, one level": {files{"REUSE.toml": toml("'.github/*'", "A", "")}, "", false},
		"TOML's last":         {files{"REUSE.toml": toml("'**'", "B", "") + toml("['a', '.github/workflows/*']", "A", "")}, header, true},
		"the nearest TOML":    {files{"REUSE.toml": toml("'**'", "B", ""), ".github/workflows/REUSE.toml": toml("'a.yml'", "A", "")}, header, true},
		"an override":         {files{"REUSE.toml": toml("'"+workflow+"'", "A", "precedence = 'override'"), workflow + ".license": tags("", "B", "MIT")}, header, true},
		"a faulty TOML":       {files{"REUSE.toml": "[["}, "", false},
	} {
		got, complete := Label(c.fs(), workflow, spec, []byte(text))
		assert.Equal(t, c.header+text, string(got), name)
		assert.Equal(t, c.complete, complete, name)
	}
}

func TestAHeaderSuitsTheFilesEncoding(t *testing.T) {
	for content, want := range map[string]string{
		"\ufeffa: b\r\n":           "\ufeff# A\r\n\r\na: b\r\n",
		"\xff\xfea\x00:\x00\n\x00": "# A\n\na:\n",
	} {
		assert.Equal(t, want, string(withHeader("A\n", []byte(content))))
	}
}
