package wrapper

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/runner/base/argv"
)

// ccLine is what a command line of gcc or clang asks for.
type ccLine struct {
	args     []string // with response files read in
	sources  []string // of C and its relatives
	assembly bool
	inputs   []string // what goes straight to the linker
	output   string
	target   string
	hip      bool
	stdin    bool
}

// separateValue lists the options whose value is the next argument.
var separateValue = strings.Fields(`-o -x -I -L -l -D -U -B -F -T -u -z -e -MF -MT -MQ -MJ -include -imacros
	-include-pch -isystem -iquote -idirafter -iprefix -isysroot --sysroot -target -arch -framework -install_name
	-rpath -Xlinker -Xassembler -Xpreprocessor -Xclang -Xarch_host -Xarch_device -mllvm --param -aux-info
	-dumpbase -dumpdir -specs -current_version -compatibility_version -undefined -bundle_loader`)

var sourceExtensions = []string{".c", ".cc", ".cpp", ".cxx", ".c++", ".cp", ".C", ".i", ".ii", ".m", ".mm", ".cu", ".hip", ".cppm", ".ixx"}

// IsSource reports whether a file's name is that of C, C++ or a relative.
func IsSource(name string) bool { return slices.Contains(sourceExtensions, filepath.Ext(name)) }

func parseCC(args []string) ccLine {
	line := ccLine{args: expandResponseFiles(args, 0)}
	language := "none"
	for rest := line.args; len(rest) > 0; rest = rest[1:] {
		option, value := rest[0], ""
		switch {
		case slices.Contains(separateValue, option) && len(rest) > 1:
			value, rest = rest[1], rest[1:]
		case strings.HasPrefix(option, "--target="):
			option, value = "-target", strings.TrimPrefix(option, "--target=")
		case strings.HasPrefix(option, "-x"), strings.HasPrefix(option, "-o") && !strings.HasPrefix(option, "-obj"):
			option, value = option[:2], option[2:]
		case option == "-" || !strings.HasPrefix(option, "-"):
			line.addFile(option, language)
		}
		switch option {
		case "-o":
			line.output = value
		case "-x":
			language = value
		case "-target":
			line.target = value
		}
	}
	return line
}

func (l *ccLine) addFile(name, language string) {
	extension := filepath.Ext(name)
	l.stdin = l.stdin || name == "-"
	l.hip = l.hip || language == "hip" || extension == ".hip"
	switch {
	case strings.HasPrefix(language, "assembler"), language == "none" && strings.EqualFold(extension, ".s"):
		l.assembly = true
	case language != "none", IsSource(name), isHeader(name):
		l.sources = append(l.sources, name)
	default:
		l.inputs = append(l.inputs, name)
	}
}

func isHeader(name string) bool {
	return slices.Contains([]string{".h", ".hh", ".hpp", ".hxx"}, filepath.Ext(name))
}

func (l *ccLine) has(options ...string) bool {
	return slices.ContainsFunc(l.args, func(arg string) bool { return slices.Contains(options, arg) })
}

// makesCode is false for preprocessing, precompiled headers and dry runs.
func (l *ccLine) makesCode() bool {
	return !l.has("-E", "-M", "-MM", "-fsyntax-only", "-###", "--precompile", "--analyze") &&
		l.output != os.DevNull && !slices.ContainsFunc(l.sources, isHeader) &&
		!slices.Contains([]string{".gch", ".pch"}, filepath.Ext(l.output))
}

func (l *ccLine) links() bool { return l.makesCode() && !l.has("-c", "-S") }

func (l *ccLine) linksProgram() bool {
	return l.links() && !l.has("-shared", "--shared", "-dynamiclib", "-bundle", "-r")
}

// takesFlags is false where they would be unused, which -Werror punishes, and
// for a partial link, into which clang would copy its runtime.
func (l *ccLine) takesFlags() bool {
	return len(l.sources) > 0 || l.links() && !l.has("-r") && (len(l.inputs) > 0 || l.assembly)
}

// isConfigureProbe recognises the test programs of CMake, autoconf and Meson.
// A sanitizer would turn some of their answers from yes to no.
func (l *ccLine) isConfigureProbe(dir string) bool {
	if strings.Contains(filepath.ToSlash(dir), "/CMakeFiles/") {
		return true
	}
	return slices.ContainsFunc(slices.Concat(l.sources, []string{l.output, dir}), func(path string) bool {
		name := filepath.Base(path)
		return strings.TrimSuffix(name, filepath.Ext(name)) == "conftest" || strings.Contains(path, "meson-private")
	})
}

// expandResponseFiles replaces each @FILE by its words. Like the compilers,
// it leaves one that cannot be read as it is.
func expandResponseFiles(args []string, depth int) []string {
	const deepest = 8
	var expanded []string
	for _, arg := range args {
		if file, ok := strings.CutPrefix(arg, "@"); ok && depth < deepest {
			if data, err := os.ReadFile(file); err == nil {
				expanded = append(expanded, expandResponseFiles(argv.ResponseFile.Split(string(data)), depth+1)...)
				continue
			}
		}
		expanded = append(expanded, arg)
	}
	return expanded
}
