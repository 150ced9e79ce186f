package wrapper

import (
	"slices"
	"strings"

	"example.com/specc/runner/base/facts"
)

// sanitizerOf gives specc's name for a compiler's check, and whether the check is all of that sanitizer.
func sanitizerOf(check string) (name string, whole bool) {
	for _, sanitizer := range facts.Sanitizers() {
		if sanitizer.Compiled() && (sanitizer.Check == check || slices.Contains(sanitizer.Parts, check)) {
			return sanitizer.Name, sanitizer.Check == check
		}
	}
	return "", false
}

// Sanitizers lists, by specc's names, those that a C compiler's arguments leave on.
// One part is enough, since a project may turn on its checks one by one.
func Sanitizers(args []string) []string {
	var on []string
	for _, arg := range args {
		option, list, _ := strings.Cut(arg, "=")
		for check := range strings.SplitSeq(list, ",") {
			switch option {
			case "-fsanitize", "/fsanitize":
				if name, _ := sanitizerOf(check); name != "" && !slices.Contains(on, name) {
					on = append(on, name)
				}
			case "-fno-sanitize":
				name, whole := sanitizerOf(check)
				on = slices.DeleteFunc(on, func(other string) bool { return whole && other == name || check == "all" })
			}
		}
	}
	return on
}

// instrument returns a command's arguments with the cell's flags.
func (s *settings) instrument(args []string, line ccLine) []string {
	ours := Sanitizers(s.Flags)
	flags := slices.Clone(s.Flags)
	if len(line.sources) > 0 && line.has("--coverage", "-fprofile-arcs", "-ftest-coverage") {
		// The project counts lines by itself, and clang would count them in two ways.
		flags = slices.DeleteFunc(flags, func(flag string) bool {
			return flag == "-fcoverage-mapping" || strings.HasPrefix(flag, "-fprofile-instr-generate")
		})
	}
	if len(ours) == 0 {
		return slices.Concat(args, flags)
	}
	flags = slices.Concat(withoutRivals(ours, line.args), flags, exemptions(line.args))
	for _, name := range ours {
		level := facts.SanitizerNamed(name).Optimize
		if level != "" && optimization(flags) == "" && slices.Contains([]string{"", "-O0"}, optimization(line.args)) {
			flags = append(flags, level)
		}
	}
	if line.hip && !line.links() {
		flags = s.forHIP(flags)
	}
	if line.links() {
		args = linkableWithRuntime(args)
	}
	return slices.Concat(args, flags)
}

// withoutRivals turns off a sanitizer of the project's that excludes the cell's.
func withoutRivals(ours, args []string) []string {
	var flags []string
	for _, name := range Sanitizers(args) {
		theirs := facts.SanitizerNamed(name)
		if slices.ContainsFunc(ours, func(own string) bool { return theirs.Excludes(facts.SanitizerNamed(own)) }) {
			flags = append(flags, "-fno-sanitize="+theirs.Check)
		}
	}
	return flags
}

// exemptions repeats the single checks that the project turns off, which the
// cell's flags would turn on again. A whole sanitizer cannot be turned off.
func exemptions(args []string) []string {
	var flags []string
	for _, arg := range args {
		if list, ok := strings.CutPrefix(arg, "-fno-sanitize="); ok {
			for check := range strings.SplitSeq(list, ",") {
				if _, whole := sanitizerOf(check); check != "all" && !whole {
					flags = append(flags, "-fno-sanitize="+check)
				}
			}
		}
	}
	return flags
}

func optimization(args []string) string {
	for _, arg := range slices.Backward(args) {
		if strings.HasPrefix(arg, "-O") {
			return arg
		}
	}
	return ""
}

// forHIP keeps sanitizers away from device code, where clang warns that it
// ignores them.
func (s *settings) forHIP(flags []string) []string {
	var scoped []string
	for _, flag := range flags {
		if strings.HasPrefix(flag, "-fsanitize") && (!s.DeviceASan || flag != "-fsanitize=address") {
			scoped = append(scoped, "-Xarch_host")
		}
		scoped = append(scoped, flag)
	}
	return scoped
}

// linkableWithRuntime drops what a sanitizer's runtime rules out: a static
// program, and a library that may leave none of its symbols to the program.
func linkableWithRuntime(args []string) []string {
	shared := slices.Contains(args, "-shared")
	var kept []string
	for i := 0; i < len(args); i++ {
		arg, ahead := args[i], strings.Join(args[i:min(i+2, len(args))], " ")
		switch {
		case arg == "-static" || arg == "--static" || arg == "-static-pie":
		case !shared:
			kept = append(kept, arg)
		case ahead == "-z defs" || ahead == "-Wl,-z -Wl,defs" || ahead == "-Xlinker --no-undefined":
			i++
		case strings.HasPrefix(arg, "-Wl,"):
			arg = strings.NewReplacer(",--no-undefined,", ",", ",-no-undefined,", ",", ",-z,defs,", ",", ",-zdefs,", ",").Replace(arg + ",")
			if arg != "-Wl," {
				kept = append(kept, strings.TrimSuffix(arg, ","))
			}
		default:
			kept = append(kept, arg)
		}
	}
	return kept
}
