package publish

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"example.com/specc/internal/base"
	"example.com/specc/internal/bundle"
	"example.com/specc/internal/model/lock"
	"example.com/specc/internal/model/version"
	"example.com/specc/runner"
	"example.com/specc/runner/stamp"
)

const (
	modulePath  = "example.com/specc"
	toolMain    = "cmd/specc"
	versionFile = "internal/model/version/version.go"
)

// Tool is specc itself, from a checkout of this release. It knows the repository that it is published to.
func Tool(ctx context.Context, checkout, repository string) (Program, error) {
	if err := checkRelease(checkout); err != nil {
		return Program{}, err
	}
	module, licences, err := readModule(ctx, checkout)
	if err != nil {
		return Program{}, err
	}
	if other := differing(runnerPart(module), ownRunner()); other != nil {
		return Program{}, fmt.Errorf("the runner in %s is not the one in this specc: %s; build specc from that checkout, or check out v%s",
			checkout, some(other), version.Release)
	}
	// GitHub takes any case for one name, so the commit must too.
	address := version.LinkAddress(strings.ToLower(repository))
	return Program{
		Tag: lock.ToolTag + version.Release, name: "specc", title: "specc",
		about: "Their pull request check runs its `lint` and `drift`.", verifyFlags: " --source CHECKOUT",
		platforms: linux, beside: licences,
		build: func(ctx context.Context, p platform) ([]byte, error) {
			return bundle.Build(ctx, module, toolMain, p.goos, p.goarch, address)
		},
	}, nil
}

func checkRelease(checkout string) error {
	goMod, _ := os.ReadFile(filepath.Join(checkout, "go.mod")) // without it the path is empty
	source, _ := os.ReadFile(filepath.Join(checkout, versionFile))
	switch release := regexp.MustCompile(`(?m)^const Release = "(.*)"`).FindSubmatch(source); {
	case modfile.ModulePath(goMod) != modulePath || release == nil:
		return fmt.Errorf("%s is not the top of a checkout of specc", checkout)
	case string(release[1]) != version.Release:
		return fmt.Errorf("%s holds specc %s, and this is specc %s; check out v%[3]s there", checkout, release[1], version.Release)
	}
	return nil
}

// readModule copies what specc is built from, and the licences of the modules
// that it imports. Built from a copy, it shows nothing of the checkout's line ends or tests.
func readModule(ctx context.Context, checkout string) (module, licences stamp.Files, err error) {
	list := exec.CommandContext(ctx, "go", "list", "-deps", "-json=Dir,Module,GoFiles,IgnoredGoFiles,EmbedFiles", "./"+toolMain)
	list.Dir = checkout
	list.Env = append(list.Environ(), "GOFLAGS=-mod=readonly -buildvcs=false", "GO111MODULE=on", "GOWORK=off", "CGO_ENABLED=0", "GOOS=linux", "GOARCH=amd64")
	var log bytes.Buffer
	list.Stderr = &log
	listing, err := list.Output()
	module, licences = stamp.Files{}, stamp.Files{}
	for packages := json.NewDecoder(bytes.NewReader(listing)); err == nil && packages.More(); {
		var p listedPackage
		switch err = packages.Decode(&p); {
		case p.Module == nil: // the standard library
		case p.Module.Main:
			err = copyFiles(module, path.Join(".", filepath.ToSlash(strings.TrimPrefix(p.Dir, p.Module.Dir))), p.Dir, slices.Concat(p.GoFiles, p.IgnoredGoFiles, p.EmbedFiles))
		default:
			err = copyFiles(licences, "licenses/"+p.Module.Path, p.Module.Dir, noticesIn(p.Module.Dir))
		}
	}
	if err := cmp.Or(err, copyFiles(module, "", checkout, []string{"go.mod", "go.sum"})); err != nil {
		return nil, nil, fmt.Errorf("cannot read the source in %s: %s", checkout, cmp.Or(strings.TrimSpace(log.String()), err.Error()))
	}
	return module, licences, nil
}

type listedPackage struct {
	Dir                                 string
	GoFiles, IgnoredGoFiles, EmbedFiles []string
	Module                              *struct {
		Path, Dir string
		Main      bool
	}
}

func noticesIn(folder string) (files []string) {
	entries, _ := os.ReadDir(folder) // Go has just read it
	for _, entry := range entries {
		stem, _, _ := strings.Cut(strings.ToUpper(entry.Name()), ".")
		if !entry.IsDir() && slices.Contains([]string{"LICENSE", "LICENCE", "COPYING", "NOTICE"}, stem) {
			files = append(files, entry.Name())
		}
	}
	return files
}

func copyFiles(to stamp.Files, under, folder string, files []string) error {
	for _, file := range files {
		if name := path.Join(under, file); !isTest(name) && to[name] == nil {
			content, err := os.ReadFile(filepath.Join(folder, file))
			if err != nil {
				return err
			}
			to[name] = []byte(stamp.Text(content))
		}
	}
	return nil
}

func isTest(name string) bool {
	return strings.HasSuffix(name, "_test.go") || strings.Contains(name, "/testdata/")
}

// embedded is the runner's source in this specc, by its folders in a checkout.
var embedded = map[string]fs.FS{"runner/": runner.Source, "internal/base/": base.Source}

func ownRunner() stamp.Files {
	files := stamp.Files{}
	for top, source := range embedded {
		_ = fs.WalkDir(source, ".", func(name string, _ fs.DirEntry, _ error) error { // it is in memory
			if content, err := fs.ReadFile(source, name); err == nil && !isTest(top+name) {
				files[top+name] = []byte(stamp.Text(content))
			}
			return nil
		})
	}
	return files
}

func runnerPart(module stamp.Files) stamp.Files {
	part := stamp.Files{}
	for name, content := range module {
		for top := range embedded {
			if strings.HasPrefix(name, top) {
				part[name] = content
			}
		}
	}
	return part
}

// differing lists the paths that only one side has, or that have other contents.
func differing(a, b stamp.Files) []string {
	all := maps.Clone(a)
	maps.Copy(all, b)
	maps.DeleteFunc(all, func(name string, _ []byte) bool {
		ours, inA := a[name]
		theirs, inB := b[name]
		return inA && inB && bytes.Equal(ours, theirs)
	})
	return slices.Sorted(maps.Keys(all))
}

func some(files []string) string {
	if len(files) == 1 {
		return files[0] + " differs"
	}
	return fmt.Sprintf("%s and %d more differ", files[0], len(files)-1)
}
