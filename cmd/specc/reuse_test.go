package main

import (
	"archive/zip"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/cli"
	"example.com/specc/internal/model/licence"
	"example.com/specc/internal/model/lock"
	"example.com/specc/internal/model/version"
	"example.com/specc/internal/repo/publish"
)

const (
	ownTags   = "# " + licence.CopyrightTag + " Ada\n# " + licence.IDTag + " ISC\n"
	plainText = "on: push\njobs:\n  a: {runs-on: x, steps: [{run: a}]}\n"
	dep5Head  = "Format: https://www.debian.org/doc/packaging-manuals/copyright-format/1.0/\n\n"
	mitText   = "LICENSES/MIT.txt"
	sidecar   = ".specc/runner.tar.gz.license"
)

func dep5For(pattern string) string {
	return dep5Head + "Files: " + pattern + "\nCopyright: Ada\nLicense: ISC\n"
}

type reuseRepo struct {
	*testing.T
	root string
}

// newReuseRepo makes a project that follows REUSE, with more files in it.
func newReuseRepo(t *testing.T, more map[string]string) reuseRepo {
	t.Parallel()
	r := reuseRepo{t, t.TempDir()}
	r.succeeds("git", "init", "-q")
	files := map[string]string{"meson.build": ownTags + "project('a')\n", "LICENSES/ISC.txt": "The terms.\n"}
	maps.Copy(files, more)
	for file, text := range files {
		r.write(file, text)
	}
	return r
}

func (r reuseRepo) path(file string) string { return filepath.Join(r.root, file) }

func (r reuseRepo) write(file, text string) {
	require.NoError(r, os.MkdirAll(filepath.Dir(r.path(file)), 0o777))
	require.NoError(r, os.WriteFile(r.path(file), []byte(text), 0o666))
}

func (r reuseRepo) read(file string) string {
	content, err := os.ReadFile(r.path(file))
	require.NoError(r, err)
	return string(content)
}

func (r reuseRepo) succeeds(program string, args ...string) {
	r.Helper()
	command := exec.CommandContext(r.Context(), program, args...)
	command.Dir = r.root
	output, err := command.CombinedOutput()
	require.NoError(r, err, "%s", output)
}

// passes adds the files first, because reuse does not see what git ignores in a folder that is new.
func (r reuseRepo) passes() {
	r.Helper()
	r.succeeds("git", "add", "-A")
	r.succeeds("reuse", "--no-multiprocessing", "lint")
}

func (r reuseRepo) specc(args ...string) string {
	r.Helper()
	var out strings.Builder
	require.Zero(r, cli.Main(r.Context(), append(args, "-C", r.root), &out, &out), out.String())
	return out.String()
}

func (r reuseRepo) generate() string { return r.specc("generate", "--no-build") }

func TestReusePassesInEachForm(t *testing.T) {
	r := newReuseRepo(t, nil)
	r.passes()
	said := r.specc("init", "--no-build")
	assert.Contains(t, said, "wrote "+mitText)
	assert.Contains(t, said, "wrote "+sidecar)
	assert.Contains(t, said, "git add .github .specc LICENSES &&")
	assert.Regexp(t, `^# SPDX.*\n# SPDX.*\n\n# yaml-language-server`, r.read(".github/specs/sanitizers.yaml"))
	assert.Equal(t, 1, strings.Count(r.read(".github/workflows/sanitizers.yaml"), licence.IDTag))
	r.passes()
	r.specc("drift")
	assert.Equal(t, "the generated files are up to date\n", r.generate())

	r.write(".github/specc.yaml", ownTags+"runner: source\n")
	assert.Contains(t, r.generate(), "removed "+sidecar)
	assert.NoFileExists(t, r.path(sidecar))
	r.passes()

	// This is what `specc publish` writes where there is no configuration.
	edits, err := publish.Edits(nil, "octo/runner", lock.Pin{Ref: lock.RunnerTag + version.Release, Commit: strings.Repeat("a", 40)}, lock.Pin{})
	require.NoError(t, err)
	for file, content := range edits {
		r.write(file, string(content))
	}
	r.generate()
	r.passes()

	r.write(".github/specc.yaml", ownTags+"runner: packed\n")
	r.generate()
	r.passes()

	// Neither file is drift, and generating brings both back though all else is up to date.
	require.NoError(t, os.Remove(r.path(sidecar)))
	require.NoError(t, os.Remove(r.path(mitText)))
	r.specc("drift")
	assert.NotContains(t, r.generate(), "up to date")
	r.passes()

	require.NoError(t, os.Remove(r.path(".github/specs/sanitizers.yaml")))
	r.generate()
	r.passes()
}

func TestReusePassesAfterAnUpgrade(t *testing.T) {
	r := newReuseRepo(t, map[string]string{".reuse/dep5": dep5For("*")})
	release, err := zip.OpenReader("testdata/releases/0.1.0.zip")
	require.NoError(t, err)
	defer release.Close()
	require.NoError(t, os.CopyFS(r.root, release))
	pins := r.read(".specc/lock.yaml")
	r.passes()
	r.generate()
	r.passes()
	assert.Equal(t, pins, r.read(".specc/lock.yaml"))
}

func TestReusePassesAfterAnImport(t *testing.T) {
	const (
		box    = "#**********\n#  / __| |  \n#\n" + ownTags + "#\n###########\n"
		spaced = "# Copyright Ada\n\n# " + licence.IDTag + " ISC\n"
	)
	cases := map[string]struct{ text, header, added string }{
		"box":     {box + "\n# Why.\n" + plainText, box, ""},
		"tight":   {ownTags + plainText, ownTags, ""},
		"before":  {ownTags + "---\n" + plainText, ownTags, ""},
		"after":   {"---\n" + ownTags + "\n" + plainText, ownTags, ""},
		"windows": {"\ufeff" + strings.ReplaceAll(ownTags+plainText, "\n", "\r\n"), ownTags, ""},
		"spaced":  {spaced + "\n" + plainText, spaced, ""},
		"schema":  {ownTags + "# yaml-language-server: $schema=x\n" + plainText, ownTags, ""},
		"below":   {"name: a\n" + ownTags + plainText, ownTags, ""},
		"sidecar": {plainText, ownTags, ownTags + "\n"},
		"listed":  {plainText, ownTags, ownTags + "\n"},
	}
	files := map[string]string{
		".reuse/dep5":                           dep5For(".github/workflows/listed.yml"),
		".github/workflows/sidecar.yml.license": strings.ReplaceAll(ownTags, "# ", ""),
	}
	for name, c := range cases {
		files[".github/workflows/"+name+".yml"] = c.text
	}
	r := newReuseRepo(t, files)
	r.passes()
	said := r.specc("import", "--no-build", r.path(".github/workflows"))
	assert.Contains(t, said, "Commit .github, .specc and LICENSES.")
	assert.Equal(t, 2, strings.Count(said, "a header with the licence"))
	assert.NotContains(t, said, "for REUSE, start")
	r.passes()
	r.specc("drift")
	for name, c := range cases {
		assert.Equal(t, c.added+c.text, r.read(".github/specs/"+name+".yml"), name)
		workflow := r.read(".github/workflows/" + name + ".yml")
		top, _, _ := strings.Cut(workflow, "\n# Generated by specc")
		assert.Equal(t, c.header, top, name)
		assert.Equal(t, 1, strings.Count(workflow, licence.IDTag), name)
	}
}

func TestReusePassesWithAScriptThatSeeksTags(t *testing.T) {
	const text = "on: push\njobs:\n  a:\n    runs-on: x\n    steps:\n      # REUSE-IgnoreStart\n" +
		"      - run: |\n          grep -L '" + licence.IDTag + " (' *.c\n      # REUSE-IgnoreEnd\n"
	r := newReuseRepo(t, map[string]string{
		".github/workflows/tagged.yml": ownTags + text,
		".github/workflows/listed.yml": text,
		".reuse/dep5":                  dep5For("*/listed.yml"),
	})
	r.passes()
	r.specc("import", "--no-build", r.path(".github/workflows"))
	r.passes()
	r.specc("drift")
}

func TestImportDoesNotCallTheUsersTextSpeccs(t *testing.T) {
	r := newReuseRepo(t, map[string]string{".reuse/dep5": dep5For(".github/*"), ".github/workflows/a.yml": plainText})
	r.specc("import", "--no-build", r.path(".github/workflows"))
	r.passes()
	assert.Equal(t, plainText, r.read(".github/specs/a.yml"))
	assert.NotContains(t, r.read(".github/workflows/a.yml"), "SPDX")
}

func TestImportSaysWhatReuseLacks(t *testing.T) {
	r := newReuseRepo(t, map[string]string{".github/workflows/a.yml": plainText})
	assert.Contains(t, r.specc("import", "--no-build", r.path(".github/workflows")), "for REUSE, start .github/specs/a.yml with")
	r.write(".github/specs/a.yml", ownTags+r.read(".github/specs/a.yml"))
	r.generate()
	r.passes()
}

func TestNoLicenceFileIsAddedWithoutReuse(t *testing.T) {
	r := newReuseRepo(t, map[string]string{"meson.build": "project('a')\n"})
	assert.Contains(t, r.specc("init", "--no-build"), "git add .github .specc &&")
	r.generate()
	assert.NoFileExists(t, r.path(mitText))
	assert.NoFileExists(t, r.path(sidecar))
	assert.NotContains(t, r.read(".github/specs/sanitizers.yaml"), "SPDX")
	assert.Contains(t, r.read(".specc/lock.yaml"), licence.Tags("# "))
}

func TestTheUsersLicenceFilesStay(t *testing.T) {
	changed := licence.Tags("") + "Checked by Ada.\n"
	r := newReuseRepo(t, map[string]string{"LICENSES/MIT.md": "Our copy.\n", sidecar: changed})
	assert.Contains(t, r.specc("init", "--no-build"), "git add .github .specc &&")
	r.passes()
	r.write(".github/specc.yaml", ownTags+"runner: source\n")
	r.generate()
	assert.NoFileExists(t, r.path(mitText))
	assert.Equal(t, changed, r.read(sidecar))
}

func TestNoTextIsAddedThatNoFileWouldUse(t *testing.T) {
	r := newReuseRepo(t, map[string]string{
		"REUSE.toml": "version = 1\n[[annotations]]\npath = '**'\nprecedence = 'override'\nSPDX-FileCopyrightText = 'Ada'\nSPDX-License-Identifier = 'ISC'\n",
	})
	r.specc("init", "--no-build")
	assert.NoFileExists(t, r.path(mitText))
}

func TestNoTextIsWrittenThroughALinkOut(t *testing.T) {
	r := newReuseRepo(t, map[string]string{".reuse/dep5": dep5Head})
	outside := filepath.Join(t.TempDir(), "texts")
	require.NoError(t, os.Rename(r.path("LICENSES"), outside))
	require.NoError(t, os.Symlink(outside, r.path("LICENSES")))
	assert.Contains(t, r.specc("init", "--no-build"), "did not write "+mitText)
	assert.NoFileExists(t, filepath.Join(outside, "MIT.txt"))
}
