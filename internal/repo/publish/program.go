// Package publish makes the runner, and specc itself, into commits of a GitHub
// action, and pushes them as tags. A commit depends on nothing but the source
// and Go's version, so anyone can make it again and compare.
package publish

import (
	"bytes"
	"context"
	"debug/buildinfo"
	"embed"
	"fmt"
	"maps"
	"path"
	"runtime"
	"strings"
	"text/template"

	"golang.org/x/sync/errgroup"

	"example.com/specc/internal/bundle"
	"example.com/specc/internal/model/licence"
	"example.com/specc/internal/model/lock"
	"example.com/specc/internal/model/version"
	"example.com/specc/runner/stamp"
)

// Go's licence is kept here, since not every distribution leaves it in GOROOT.
//
//go:embed assets
var assets embed.FS

// binDir holds the programs, and nothing else.
const binDir = "bin"

// A platform has Go's names, and GitHub's RUNNER_OS-RUNNER_ARCH.
type platform struct{ goos, goarch, label string }

var (
	linux         = []platform{{"linux", "amd64", "Linux-X64"}, {"linux", "arm64", "Linux-ARM64"}}
	everyPlatform = []platform{
		linux[0], linux[1],
		{"darwin", "amd64", "macOS-X64"}, {"darwin", "arm64", "macOS-ARM64"},
		{"windows", "amd64", "Windows-X64"}, {"windows", "arm64", "Windows-ARM64"},
	}
)

// A Program is what one tag holds, before it is built.
type Program struct {
	Tag string

	name, title, about, verifyFlags string
	platforms                       []platform
	beside                          stamp.Files // what only this program's commit holds
	build                           func(context.Context, platform) ([]byte, error)
}

// Runner is this specc's runner, with its source.
func Runner() Program {
	module, source := bundle.Source(bundle.Runner), stamp.Files{}
	for name, content := range module {
		source["source/"+name] = content
	}
	return Program{
		Tag: lock.RunnerTag + version.Release, name: "specc-step", title: "specc's runner",
		about:     "That program carries out their steps, and its source is in `source/`.",
		platforms: everyPlatform, beside: source,
		build: func(ctx context.Context, p platform) ([]byte, error) {
			return bundle.Build(ctx, module, bundle.Runner, p.goos, p.goarch)
		},
	}
}

func (p Program) binary(on platform) string {
	if on.goos == "windows" {
		return path.Join(binDir, on.label, p.name+".exe")
	}
	return path.Join(binDir, on.label, p.name)
}

// files builds the program, and gives all that its commit holds.
func (p Program) files(ctx context.Context) (stamp.Files, error) {
	binaries := make([][]byte, len(p.platforms))
	builds, ctx := errgroup.WithContext(ctx)
	builds.SetLimit(runtime.GOMAXPROCS(0))
	for i, on := range p.platforms {
		builds.Go(func() (err error) {
			binaries[i], err = p.build(ctx, on)
			return err
		})
	}
	if err := builds.Wait(); err != nil {
		return nil, err
	}
	files, labels := stamp.Files{}, []string{}
	for i, on := range p.platforms {
		files[p.binary(on)], labels = binaries[i], append(labels, on.label)
	}
	words := map[string]string{
		"Name": p.name, "Title": p.title, "About": p.about, "VerifyFlags": p.verifyFlags,
		"Release": version.Release, "Go": goOf(binaries[0]), "Platforms": strings.Join(labels, ", "),
	}
	files["action.yml"] = []byte(licence.Tags("# ") + "\n" + fill("action.yml.in", words))
	files["README.md"] = []byte(fill("README.md.in", words))
	files["LICENSE"] = []byte(stamp.Text([]byte(licence.Text)))
	files["licenses/go/LICENSE"] = []byte(fill("go.LICENSE", nil))
	files[".gitattributes"] = []byte("* -text -ident -filter\n")
	maps.Copy(files, p.beside)
	return files, nil
}

func fill(asset string, words map[string]string) string {
	var filled bytes.Buffer
	if err := template.Must(template.ParseFS(assets, "assets/"+asset)).Option("missingkey=error").Execute(&filled, words); err != nil {
		panic(fmt.Sprintf("%s: %v", asset, err)) // it was compiled into specc
	}
	return stamp.Text(filled.Bytes()) // specc may have been built from a checkout with other line ends
}

// goOf asks a binary, because the `go` on PATH may hand a build to another toolchain.
func goOf(binary []byte) string {
	info, err := buildinfo.Read(bytes.NewReader(binary))
	if err != nil {
		return "an unknown Go"
	}
	return info.GoVersion
}
