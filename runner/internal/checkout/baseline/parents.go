package baseline

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace"
)

// Go and cargo look for their settings in every parent folder, and a baseline is checked out below the code under test.

// Misled reports whether those settings would lead a baseline's build to the new code.
func Misled(ctx context.Context, head workspace.Workspace, source string) bool {
	for _, manifest := range []string{"go.mod", "Cargo.toml"} {
		isWorkspace := func(root string) bool { return strings.Contains(read(root, manifest), "[workspace") }
		if disk.Exists(head.Root, manifest) && !disk.Exists(source, manifest) || isWorkspace(head.Root) && !isWorkspace(source) {
			return true
		}
	}
	return goWork(head, source) != "" || slices.ContainsFunc(cargoConfigs(head), func(config string) bool {
		return isSource(ctx, head, config) || leadsInto(head, config)
	})
}

// MoveOut copies a baseline's checkout into top, away from the code under test, and returns the folder
// that holds it as "source". Settings that are the machine's, and not the change's, go along, aimed at the copy.
func MoveOut(ctx context.Context, head workspace.Workspace, source string, top owned.Folder) (owned.Folder, error) {
	if disk.Within(head.Root, top.Path()) {
		return top, say.Error("the baseline cannot be kept from the new code's go.work or cargo settings, since the folder for temporary files is inside the checkout")
	}
	configs := slices.DeleteFunc(cargoConfigs(head), func(config string) bool {
		return isSource(ctx, head, config) || filepath.Dir(config) == cargoHome(head) && !leadsInto(head, config)
	})
	folder := top.Sub(slices.Repeat([]string{"in"}, len(configs))...)
	aim := func(path string) (string, bool) {
		there := Move(path, head.Paths, workspace.Paths{Root: folder.Path("source"), Build: folder.Sub("build"), Out: folder.Sub("results")})
		return there, disk.Exists(there)
	}
	err := copyTree(source, folder.Sub("source"))
	for depth, config := range slices.Backward(configs) {
		if err == nil {
			err = top.Sub(slices.Repeat([]string{"in"}, len(configs)-1-depth)...).WriteFile(".cargo/config.toml", []byte(aimCargo(config, aim)))
		}
	}
	if work := goWork(head, source); err == nil && work != "" && !isSource(ctx, head, work) {
		err = folder.WriteFile("go.work", []byte(aimGoWork(work, aim)))
	}
	return folder, err
}

func copyTree(from string, to owned.Folder) error {
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name, _ := filepath.Rel(from, path) // it lies below
		if entry.IsDir() {
			return to.Sub(name).Make()
		}
		if target, err := os.Readlink(path); err == nil {
			return to.Symlink(target, name)
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		return to.CopyIn(path, name, info.Mode().Perm())
	})
}

func read(parts ...string) string {
	text, _ := os.ReadFile(filepath.Join(parts...)) // the tool says why it cannot be read
	return string(text)
}

// isSource reports whether a file belongs to the code under test. In CI an untracked one comes from a step.
func isSource(ctx context.Context, head workspace.Workspace, file string) bool {
	args := []string{"ls-files", "--cached"}
	if !head.CI {
		args = append(args, "--others", "--exclude-standard")
	}
	return disk.Within(head.Root, file) && repository{head, head.Root}.ask(ctx, append(args, "--", ":(literal)"+file)...) != ""
}

// goWork is the workspace that a baseline would take over from the head.
func goWork(head workspace.Workspace, source string) string {
	switch setting := head.Env.Get("GOWORK"); {
	case setting == "off":
		return ""
	case !filepath.IsAbs(setting):
		if disk.Exists(source, "go.work") {
			return ""
		}
		return disk.Nearest(head.Root, "go.work")
	case disk.Within(head.Root, setting) && disk.Exists(source, setting[len(head.Root):]):
		return ""
	default:
		return setting
	}
}

var goWorkWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"[^"]*"|[^\s()]+`) })

// aimGoWork leaves out the modules that the baseline does not have.
func aimGoWork(file string, aim func(string) (string, bool)) (text string) {
	for line := range strings.Lines(read(file)) {
		kept := true
		line = goWorkWord().ReplaceAllStringFunc(line, func(word string) string {
			module := disk.Abs(filepath.Dir(file), strings.Trim(word, `"`))
			if word == "go" || word == "toolchain" || !disk.Exists(module, "go.mod") {
				return word
			}
			module, _ = aim(module)
			kept = disk.Exists(module, "go.mod")
			return strconv.Quote(filepath.ToSlash(module))
		})
		if kept {
			text += line
		}
	}
	return text
}

func cargoHome(head workspace.Workspace) string {
	return cmp.Or(head.Env.Get("CARGO_HOME"), filepath.Join(cmp.Or(head.Env.Get("HOME"), head.Env.Get("USERPROFILE")), ".cargo"))
}

// cargoConfigs lists those that cargo reads in the head's root, the nearest first.
func cargoConfigs(head workspace.Workspace) (configs []string) {
	var folders []string
	for folder, below := head.Root, ""; folder != below; folder, below = filepath.Dir(folder), folder {
		folders = append(folders, filepath.Join(folder, ".cargo"))
	}
	for _, folder := range append(folders, cargoHome(head)) {
		for _, name := range []string{"config", "config.toml"} {
			if config := filepath.Join(folder, name); disk.Exists(config) && !slices.Contains(configs, config) {
				configs = append(configs, config)
			}
		}
	}
	return configs
}

var (
	tomlString = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"[^"]+"|'[^']+'`) })
	pathKey    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(paths?|directory)\s*=|^\s*["']`) })
	targetDir  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^[^#\n]*target-dir\s*=\s*["']([^"']*)`) })
)

// aimCargo makes the paths in a file of cargo's settings absolute, and the baseline's where it has them.
func aimCargo(config string, aim func(string) (string, bool)) (text string) {
	for line := range strings.Lines(read(config)) {
		text += tomlString().ReplaceAllStringFunc(line, func(quoted string) string {
			path := disk.Abs(filepath.Dir(filepath.Dir(config)), quoted[1:len(quoted)-1])
			if !disk.Exists(path) || !strings.Contains(quoted, "/") && !pathKey().MatchString(line) {
				return quoted
			}
			if there, found := aim(path); found {
				path = there
			}
			return strconv.Quote(filepath.ToSlash(path))
		})
	}
	return text
}

func leadsInto(head workspace.Workspace, config string) (leads bool) {
	aimCargo(config, func(path string) (string, bool) {
		leads = leads || disk.Holds(head.Root, path)
		return path, true
	})
	return leads
}

// sharesCargoTarget reports whether cargo's settings would have both sides build in one folder.
func sharesCargoTarget(head workspace.Workspace) bool {
	for _, config := range cargoConfigs(head) {
		if found := targetDir().FindStringSubmatch(read(config)); found != nil {
			return !filepath.IsLocal(found[1]) || !disk.Within(head.Root, config)
		}
	}
	return false
}
