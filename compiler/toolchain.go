package compiler

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/internal/model/catalog"
	"example.com/specc/internal/model/typed"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/plan"
)

// toolchain is a value of the toolchain axis, resolved.
type toolchain struct {
	plan.Toolchain
	// os lists the systems that have it; empty is all.
	os []string
	// makes is the one platform that it builds for, if it has only one.
	makes catalog.Platform
	// layers are the definitions that it is made of, the most basic first.
	layers []*tree.Node
	// ownCC says that one of them names the C compiler.
	ownCC bool
}

// toolchain resolves a name. A definition may shadow a built-in toolchain and
// still be `like` it, so within lists the definitions that are being resolved.
func (r resolver) toolchain(name *tree.Node, within []string) (toolchain, bool) {
	definition := r.definition(toolchainAxis, name.Text)
	if definition == nil || slices.Contains(within, name.Text) {
		entry, ok := catalog.Get().Toolchain(name.Text)
		if !ok {
			r.unknownToolchain(name, within)
		}
		entry.Name = name.Text
		return toolchain{Toolchain: entry.Toolchain, os: entry.OS, makes: entry.Makes}, ok
	}

	var resolved toolchain
	own := typed.Reader{}.Toolchain(typed.Of(r.resolve(definition)))
	for _, like := range own.Like.Node.Each() {
		if r.tooManyLayers(like, len(within)+len(resolved.layers)) {
			return resolved, false
		}
		base, ok := r.toolchain(like, append(within, name.Text))
		if !ok {
			return resolved, false
		}
		resolved.add(base)
	}
	compilers := plan.Toolchain{
		CC: own.CC.Plan(), CXX: own.CXX.Plan(), CUDA: own.CUDA.Plan(), HIP: own.HIP.Plan(), Root: own.Root.Plan(),
	}
	if compilers.CC != "" || compilers.CXX != "" {
		// The version and the packages belonged to the compiler that this one replaces.
		resolved.Version, resolved.Install, resolved.makes.Arch = "", plan.Packages{}, ""
		if family := string(facts.FamilyOf(string(cmp.Or(compilers.CC, compilers.CXX)))); family != "clang" || resolved.Family != "apple-clang" {
			compilers.Family = family
		}
	}
	resolved.add(toolchain{Toolchain: compilers, layers: []*tree.Node{definition}, ownCC: own.CC.Node != nil})
	resolved.Name = name.Text
	return resolved, true
}

// add lays another toolchain over this one.
func (t *toolchain) add(over toolchain) {
	if over.CC != "" {
		t.Version = over.Version
	}
	t.Family = cmp.Or(over.Family, t.Family)
	t.CC, t.CXX = cmp.Or(over.CC, t.CC), cmp.Or(over.CXX, t.CXX)
	t.CUDA, t.HIP, t.Root = cmp.Or(over.CUDA, t.CUDA), cmp.Or(over.HIP, t.HIP), cmp.Or(over.Root, t.Root)
	t.Rust, t.Go = cmp.Or(over.Rust, t.Rust), cmp.Or(over.Go, t.Go)
	t.MSYS2, t.makes = cmp.Or(over.MSYS2, t.MSYS2), cmp.Or(over.makes, t.makes)
	t.Install = joinPackages(t.Install, over.Install)
	t.layers, t.ownCC = slices.Concat(t.layers, over.layers), t.ownCC || over.ownCC
	if t.os == nil {
		t.os = over.os
	} else if over.os != nil {
		t.os = slices.DeleteFunc(slices.Clone(t.os), func(os string) bool { return !slices.Contains(over.os, os) })
	}
}

func (c *compiler) unknownToolchain(name *tree.Node, within []string) {
	if slices.Contains(within, name.Text) {
		c.likeCycle(toolchainAxis, name, within)
		return
	}
	if c.spec.Root.Lost("toolchains") && c.top.Toolchains.Node == nil {
		return // it may be in the section that was refused
	}
	builtIn := slices.Sorted(maps.Keys(catalog.Get().Toolchains))
	candidates := slices.Concat(keys(c.top.Toolchains.Node), builtIn, []string{"rust-stable", "rust-nightly", "rust-beta"})
	if version := strings.TrimLeft(name.Text, "abcdefghijklmnopqrstuvwxyz+-"); version != "" {
		for _, base := range builtIn {
			if _, ok := catalog.Get().Toolchain(base + "-" + version); ok {
				candidates = append(candidates, base+"-"+version)
			}
		}
	}
	problem := c.problems.Errorf(name.Pos, "unknown-toolchain", "unknown toolchain %q", name.Text)
	problem.Hint = "use " + strings.Join(builtIn, ", ") + ", a version such as gcc-13, or define it under `toolchains`"
	problem.Suggest(name.Text, candidates)
	problem.Hint = cmp.Or(toolchainHint(strings.ToLower(name.Text)), problem.Hint)
	if _, ok := catalog.Get().Toolchain("rust-" + name.Text); ok && !strings.HasPrefix(name.Text, "1.") {
		problem.Hint = meant("rust-" + name.Text)
	}
}

// crossCompile turns the toolchain into the one that builds for the triple.
// clang keeps its own compilers, but links with the cross gcc's libraries.
func (t *toolchain) crossCompile(cross *plan.Cross) {
	if t.ownCC || t.Family == "" {
		return
	}
	suffix := "-" + strings.ReplaceAll(cross.Triple, "_", "-")
	if processor, isMinGW := strings.CutSuffix(suffix, "-w64-mingw32"); isMinGW {
		// Before gcc 13, only the flavour with POSIX threads has std::thread.
		suffix = "-mingw-w64" + processor + "-posix"
	}
	if t.Family == "gcc" {
		t.Install = plan.Packages{Apt: []plan.Text{t.CC + plan.Text(suffix), t.CXX + plan.Text(suffix)}}
		t.CC, t.CXX = plan.Text(cross.Triple+"-")+t.CC, plan.Text(cross.Triple+"-")+t.CXX
		return
	}
	t.Install = joinPackages(t.Install, plan.Packages{Apt: []plan.Text{plan.Text("gcc" + suffix), plan.Text("g++" + suffix)}})
}

func joinPackages(a, b plan.Packages) plan.Packages {
	return plan.Packages{
		Apt: slices.Concat(a.Apt, b.Apt), Apk: slices.Concat(a.Apk, b.Apk), Dnf: slices.Concat(a.Dnf, b.Dnf),
		Pacman: slices.Concat(a.Pacman, b.Pacman), Brew: slices.Concat(a.Brew, b.Brew),
		Choco: slices.Concat(a.Choco, b.Choco), Msys2: slices.Concat(a.Msys2, b.Msys2), Pip: slices.Concat(a.Pip, b.Pip),
	}
}
