package buildargs

import "strings"

// Crates is how cargo's arguments choose among the members of a workspace.
type Crates struct {
	All             bool
	Named, Excluded []string
}

// CargoPackages reads --workspace, --package and --exclude, in each spelling.
func CargoPackages(args []string) (chosen Crates) {
	for i, arg := range args {
		name, value, joined := strings.Cut(arg, "=")
		if rest, short := strings.CutPrefix(arg, "-p"); short && rest != "" {
			name, value = "-p", strings.TrimPrefix(rest, "=")
		} else if !joined && i+1 < len(args) {
			value = args[i+1]
		}
		switch name {
		case "--":
			return chosen
		case "--workspace", "--all":
			chosen.All = true
		case "-p", "--package":
			chosen.Named = append(chosen.Named, value)
		case "--exclude":
			chosen.Excluded = append(chosen.Excluded, value)
		}
	}
	return chosen
}
