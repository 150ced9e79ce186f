package buildsys

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/specc/internal/base/buildargs"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/say"
)

// cargoWorkspace is what cargo metadata says. A lone package is a workspace of one.
type cargoWorkspace struct {
	Packages []struct {
		ID, Name string
		Targets  []struct {
			Name string
			Kind []string
		}
	}
	Root string `json:"workspace_root"`
	// Defaults is the packages that cargo takes by itself. It is missing before cargo 1.71.
	Defaults []string `json:"workspace_default_members"`

	// atRoot is false for a project that is one member. listsDefaults holds if the root has default-members.
	atRoot, listsDefaults bool
}

// workspace asks once in a step. When that fails the step's command does too, and says why.
func (c cargo) workspace(args []string) *cargoWorkspace {
	manifest := cmp.Or(option(args, "--manifest-path"), disk.Nearest(c.dir, "Cargo.toml"))
	if !filepath.IsAbs(manifest) {
		manifest = filepath.Join(c.dir, manifest)
	}
	if known := c.workspaces[manifest]; known != nil {
		return known
	}
	found := &cargoWorkspace{}
	metadata := c.command(words("cargo", "metadata", "--no-deps", "--offline", "--format-version=1", "--manifest-path", manifest))
	metadata.Env = metadata.Env.With("RUSTUP_AUTO_INSTALL", "0")
	text, _ := c.recall(metadata, disk.Modified(manifest), func() (string, error) { return metadata.Output(context.Background()) })
	_ = json.Unmarshal([]byte(text), found)
	root, _ := os.ReadFile(filepath.Join(found.Root, "Cargo.toml"))
	found.atRoot = filepath.Dir(manifest) == found.Root
	found.listsDefaults = regexp.MustCompile(`(?m)^[^#\n]*\bdefault-members["']?\s*=`).Match(root)
	c.workspaces[manifest] = found
	return found
}

// everyMember is the option that takes all members, where cargo would take the
// root's package alone and neither the project nor the spec has asked for that.
func (c cargo) everyMember(stepArgs []string) []string {
	args := slices.Concat(c.args, stepArgs)
	if chosen := buildargs.CargoPackages(args); chosen.All || len(chosen.Named) > 0 {
		return nil
	}
	if found := c.workspace(args); len(found.Packages) > 1 && found.atRoot && !found.listsDefaults {
		return words("--workspace")
	}
	return nil
}

func choosesCrates(args []string) bool {
	chosen := buildargs.CargoPackages(args)
	return len(chosen.Named)+len(chosen.Excluded) > 0
}

// noteMembers tells of the members that a test command leaves out.
func (c cargo) noteMembers(command []string) error {
	found, chosen := c.workspace(command), buildargs.CargoPackages(command)
	cause := say.Own("`args`")
	byDefault := !chosen.All && len(chosen.Named) == 0
	if byDefault && found.atRoot {
		cause = "`default-members`"
	} else if byDefault && option(command, "--manifest-path") == "" {
		cause = "`project.dir`"
	}
	var members, taken []string
	for _, member := range found.Packages {
		members = append(members, member.Name)
		if chosen.All && !namesCrate(chosen.Excluded, member.Name, member.ID) || namesCrate(chosen.Named, member.Name, member.ID) ||
			byDefault && (found.Defaults == nil || slices.Contains(found.Defaults, member.ID)) {
			taken = append(taken, member.Name)
		}
	}
	return c.noteUntested(members, taken, cause)
}

// namesCrate takes an id, and a name or a glob with or without a version.
func namesCrate(specs []string, name, id string) bool {
	return slices.ContainsFunc(specs, func(spec string) bool {
		glob, _, _ := strings.Cut(strings.Replace(spec, ":", "@", 1), "@")
		matched, _ := path.Match(glob, name) // cargo refuses a bad one
		return matched || spec == id
	})
}
