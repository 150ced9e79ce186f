package facts

import "slices"

// System is a build system.
type System struct {
	Name       string
	Language   Language
	Markers    []string
	Top        string
	Chores     bool
	InTree     bool
	UsesMSVC   bool
	GoPatterns bool
	Types      []string
	Keys       []string
}

// Systems lists the build systems, in the order in which a folder's is detected.
func Systems() []System { return catalog().Systems }

// SystemNamed finds a build system. A job without one gets the zero System.
func SystemNamed(name string) System {
	for _, system := range Systems() {
		if system.Name == name {
			return system
		}
	}
	return System{}
}

// Lacks reports whether a key, such as project.defines, is one that only other systems have a meaning for.
func (s System) Lacks(key string) bool {
	takes := func(system System) bool { return slices.Contains(system.Keys, key) }
	return s.Name != "" && !takes(s) && slices.ContainsFunc(Systems(), takes)
}
