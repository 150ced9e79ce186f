package buildargs

import (
	"slices"
	"strings"
)

// Go is the arguments of go build or go test, sorted by their place on its command line.
type Go struct {
	Flags, Packages, Program []string
	// Chosen says that the spec names the packages.
	Chosen bool
}

func splitGo(args []string) (split Go) {
	switches := []string{"a", "asan", "benchmem", "cover", "failfast", "fullpath", "json", "linkshared", "modcacherw", "msan", "n", "race", "short", "trimpath", "v", "work", "x"}
	for i, arg := range args {
		if arg == "-args" || arg == "--args" {
			split.Program = args[i:]
			break
		}
		isValue := i > 0 && strings.HasPrefix(args[i-1], "-") && !strings.Contains(args[i-1], "=") && !slices.Contains(switches, strings.TrimLeft(args[i-1], "-"))
		if strings.HasPrefix(arg, "-") || isValue && !strings.HasSuffix(arg, "/...") || isValue && args[i-1] == "-coverpkg" {
			split.Flags = append(split.Flags, arg)
		} else {
			split.Packages = append(split.Packages, arg)
		}
	}
	return split
}

// ForGo joins the project's flags with a step's. The step's packages replace the project's.
func ForGo(projectArgs, stepArgs []string) Go {
	project, split := splitGo(projectArgs), splitGo(stepArgs)
	split.Flags = slices.Concat(project.Flags, split.Flags)
	if len(split.Packages) == 0 {
		split.Packages = project.Packages
	}
	if split.Chosen = len(split.Packages) > 0; !split.Chosen {
		split.Packages = []string{"./..."}
	}
	return split
}
