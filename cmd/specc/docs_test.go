package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"mvdan.cc/sh/v3/shell"

	"example.com/specc/internal/cli"
	"example.com/specc/internal/repo/pipeline"
	"example.com/specc/internal/testing/foldertest"
	"example.com/specc/internal/testing/workflowtest"
)

var (
	codeBlock  = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	inlineCode = regexp.MustCompile("`[^`\n]*`")
	fileName   = regexp.MustCompile(`\A(?:#|//) (\.github/spec\S+)\n`)
	link       = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)
	heading    = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInSlug  = regexp.MustCompile(`[^\pL\d _-]`)
)

func manualPages(t *testing.T) map[string]string {
	paths, err := filepath.Glob("../../docs/*.md")
	require.NoError(t, err)
	pages := map[string]string{}
	for _, path := range append(paths, "../../README.md") {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		pages[path] = string(text)
	}
	return pages
}

// TestManual compiles every spec in the docs. A console block that follows
// one is run beside it, and must print what it shows, where "..." is anything.
// A first line such as "# .github/specs/NAME.yaml" names a block's file,
// and a cmake block before it is the project.
func TestManual(t *testing.T) {
	for path, page := range manualPages(t) {
		blocks := codeBlock.FindAllStringSubmatch(page, -1)
		for i, block := range blocks {
			if block[1] != "yaml" || !strings.Contains("\n"+block[2], "\njobs:") {
				continue
			}
			t.Run(fmt.Sprintf("%s/block %d", filepath.Base(path), i+1), func(t *testing.T) {
				name := ".github/specs/ci.yaml"
				if named := fileName.FindStringSubmatch(block[2]); named != nil {
					name = named[1]
				}
				files := map[string][]byte{name: []byte(block[2])}
				if i > 0 && blocks[i-1][1] == "cmake" {
					files["CMakeLists.txt"] = []byte(blocks[i-1][2])
				}
				transcript := ""
				if i+1 < len(blocks) && blocks[i+1][1] == "console" {
					transcript = blocks[i+1][2]
					replay(t, files, transcript)
				}
				if !strings.Contains(transcript, "$ specc lint") {
					requireCompiles(t, files)
				}
			})
		}
	}
}

func requireCompiles(t *testing.T, files map[string][]byte) {
	rendering := pipeline.Render(files)
	for _, fault := range rendering.Diagnostics {
		t.Errorf("%s:%d: %s", fault.Pos.File, fault.Pos.Line, fault.Message)
	}
	for _, workflow := range rendering.Workflows {
		assert.Empty(t, workflowtest.Faults(t, workflow.Text))
	}
}

func replay(t *testing.T, files map[string][]byte, transcript string) {
	root := foldertest.Of(t, files)
	for _, exchange := range strings.Split("\n"+transcript, "\n$ specc ")[1:] {
		command, want, _ := strings.Cut(exchange, "\n")
		args, err := shell.Fields(command, nil)
		require.NoError(t, err)
		var got bytes.Buffer
		cli.Main(t.Context(), append(args, "-C", root), &got, &got)
		assert.Regexp(t, shown(want), strings.TrimSpace(got.String()), command)
	}
}

// shown matches the output that a page shows.
func shown(output string) string {
	return `(?s)\A` + strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(output)), `\.\.\.`, ".*") + `\z`
}

func TestManualLinks(t *testing.T) {
	pages := manualPages(t)
	for path, page := range pages {
		for _, target := range link.FindAllStringSubmatch(inlineCode.ReplaceAllString(codeBlock.ReplaceAllString(page, ""), ""), -1) {
			file := path
			if target[1] != "" {
				file = filepath.Join(filepath.Dir(path), target[1])
			}
			_, err := os.Stat(file)
			assert.NoError(t, err, path)
			if target[2] != "" {
				assert.Contains(t, anchors(pages[file]), target[2], "%s links to a heading of %s", path, file)
			}
		}
	}
}

// anchors lists a page's headings as GitHub spells them in a link.
func anchors(page string) []string {
	var all []string
	for _, title := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
		all = append(all, strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-"))
	}
	return all
}

func TestExamplesCompile(t *testing.T) {
	examples, err := filepath.Glob("../../examples/*/.github")
	require.NoError(t, err)
	require.NotEmpty(t, examples)
	for _, example := range examples {
		files, err := pipeline.Read(filepath.Dir(example))
		require.NoError(t, err)
		t.Run(filepath.Base(filepath.Dir(example)), func(t *testing.T) {
			requireCompiles(t, files)
			var output bytes.Buffer
			assert.Zero(t, cli.Main(t.Context(), []string{"lint", "--strict", "-C", example}, &output, &output), output.String())
		})
	}
}
