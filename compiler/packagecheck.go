package compiler

import (
	"cmp"
	"slices"

	"example.com/specc/internal/model/catalog"
	"example.com/specc/internal/model/typed"
	"example.com/specc/runner/plan"
)

// packageList is a cell's list for one manager of Linux.
type packageList struct {
	manager string
	// written is the job's own part, and all has the toolchain's too.
	written typed.Words
	all     []plan.Text
}

func (c *cell) linuxPackages() []packageList {
	written, all := c.keys.Packages, c.plan.Packages
	return []packageList{{"apt", written.Apt, all.Apt}, {"apk", written.Apk, all.Apk}, {"dnf", written.Dnf, all.Dnf}, {"pacman", written.Pacman, all.Pacman}}
}

// linuxManager is empty where neither the image's name nor the label tells it.
func (t target) linuxManager() string {
	switch {
	case t.foreign():
		return ""
	case t.image != nil:
		return catalog.Get().Image(t.image.Text).Manager
	case t.hosted:
		return "apt"
	}
	return ""
}

// checkPackages reports the lists that no cell takes, and the cells that take none of the lists.
func (j *jobCompiler) checkPackages() {
	onLinux := slices.ContainsFunc(j.cells, func(c *cell) bool { return !c.traits.target.foreign() })
	inMSYS2 := slices.ContainsFunc(j.cells, func(c *cell) bool { return c.plan.Toolchain.MSYS2 != "" })
	managers := map[string]bool{}
	for _, c := range j.cells {
		if target := c.traits.target; !target.foreign() {
			managers[target.linuxManager()] = true
		}
	}
	own := func(list typed.Words) bool { return len(list.Items) > 0 && list.Key != nil && j.isOwn(list.Key.Pos) }
	for _, c := range j.cells {
		j.checkManager(c, managers)
		for _, list := range c.linuxPackages() {
			if !onLinux && own(list.written) {
				problem := j.problems.Warnf(list.written.Key.Pos, "wrong-machine", "these packages are for %s, and no cell of this job runs on Linux", list.manager)
				if problem.Hint = "list them under `brew` or `choco`"; list.manager == "pacman" && c.traits.target.os == "windows" {
					problem.Hint = "list those of MSYS2 under `msys2`"
				}
			}
		}
		if list := c.keys.Packages.Msys2; !inMSYS2 && !j.broken && own(list) {
			j.problems.Warnf(list.Key.Pos, "wrong-machine", "these packages are for MSYS2, and no cell of this job builds in it").
				Hint = "use the toolchain mingw on Windows, or one such as msys2-ucrt64"
		}
	}
}

// checkManager reports a cell that has lists for Linux, but none for its own manager.
// managers has those of all the job's cells, with "" for any that is unknown.
func (j *jobCompiler) checkManager(c *cell, managers map[string]bool) {
	target, lists := c.traits.target, c.linuxPackages()
	manager := target.linuxManager()
	at := slices.IndexFunc(lists, func(list packageList) bool { return list.manager == manager })
	if manager == "" || at >= 0 && (len(lists[at].all) > 0 || lists[at].written.Given()) {
		return
	}
	name, hint := target.Name, "list this system's packages under `"+manager+"`; an empty list says that it needs none"
	if target.image != nil {
		name = target.image.Text
	}
	if at < 0 {
		hint = "install them with " + manager + " in a `setup` step"
	}
	for _, list := range lists {
		// GitHub's Ubuntu has much that a bare image lacks, so it often needs no list beside theirs.
		beside := manager == "apt" && (managers[list.manager] || managers[""])
		if place := cmp.Or(list.written.Key, target.image); len(list.all) > 0 && !beside && place != nil {
			j.problems.Warnf(place.Pos, "wrong-machine", "%s has no %s, so the packages for %[2]s are not installed there", name, list.manager).Hint = hint
			return
		}
	}
}
