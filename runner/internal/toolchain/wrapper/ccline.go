package wrapper

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/internal/base/argv"
)

// ccLine is what a command line of gcc or clang asks for.
type ccLine struct {
	args      []string // with response files read in
	arguments []Argument
	sources   []string // of C and its relatives
	headers   []string // which a compiler precompiles
	assembly  bool
	inputs    []string // what goes straight to the linker
	output    string
	target    string
	hip       bool
	stdin     bool
}

// Argument is an option with its value, or a file with the -x that applies to it.
type Argument struct {
	Words []string
	// File is empty for an option.
	File string
	// Source marks a file that is compiled before the linker gets it.
	Source bool
}

// Words joins arguments into a command line.
func Words(arguments []Argument) []string {
	var words []string
	for _, argument := range arguments {
		words = append(words, argument.Words...)
	}
	return words
}

// Is reports whether the argument is an option that starts in one of these ways.
func (a Argument) Is(starts ...string) bool {
	return a.File == "" && slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(a.Words[0], start) })
}

// separateValue lists the options whose value is the next argument.
var separateValue = []string{
	"-o", "-x", "-I", "-L", "-l", "-D", "-U", "-B", "-F", "-T", "-u", "-z", "-e", "-MF", "-MT", "-MQ", "-MJ", "-include", "-imacros",
	"-include-pch", "-isystem", "-iquote", "-idirafter", "-iprefix", "-isysroot", "--sysroot", "-target", "-arch", "-framework", "-install_name",
	"-rpath", "-Xlinker", "-Xassembler", "-Xpreprocessor", "-Xclang", "-Xarch_host", "-Xarch_device", "-mllvm", "--param", "-aux-info",
	"-dumpbase", "-dumpdir", "-specs", "-current_version", "-compatibility_version", "-undefined", "-bundle_loader",
}

// IsCXX reports whether a file's name is that of C++.
func IsCXX(name string) bool {
	return slices.Contains([]string{".cc", ".cpp", ".cxx", ".c++", ".cp", ".C", ".ii", ".cppm", ".ccm", ".cxxm", ".c++m", ".ixx"}, filepath.Ext(name))
}

// IsSource reports whether a file's name is that of C, C++ or a relative.
func IsSource(name string) bool {
	return IsCXX(name) || slices.Contains([]string{".c", ".i", ".m", ".mm", ".cu", ".hip"}, filepath.Ext(name))
}

// isModule recognises a precompiled C++ module, from which clang makes an object as from a source.
func isModule(name string) bool { return filepath.Ext(name) == ".pcm" }

func isHeader(name string) bool {
	return slices.Contains([]string{".h", ".hh", ".H", ".hp", ".hpp", ".hxx", ".h++", ".tcc"}, filepath.Ext(name))
}

func parseCC(args []string) ccLine {
	line := ccLine{args: expandResponseFiles(args, 0)}
	language := "none"
	for rest := line.args; len(rest) > 0; {
		option, value, words := rest[0], "", rest[:1]
		switch {
		case slices.Contains(separateValue, option) && len(rest) > 1:
			value, words = rest[1], rest[:2]
		case strings.HasPrefix(option, "--target="):
			option, value = "-target", strings.TrimPrefix(option, "--target=")
		case strings.HasPrefix(option, "-x"), strings.HasPrefix(option, "-o") && !strings.HasPrefix(option, "-obj"):
			option, value = option[:2], option[2:]
		}
		rest = rest[len(words):]
		switch {
		case option == "-" || !strings.HasPrefix(option, "-"):
			line.addFile(option, language)
		case option == "-o":
			line.output = value
		case option == "-x":
			language = value
		default:
			if option == "-target" {
				line.target = value
			}
			line.arguments = append(line.arguments, Argument{Words: words})
		}
	}
	return line
}

func (l *ccLine) addFile(name, language string) {
	extension := filepath.Ext(name)
	l.stdin = l.stdin || name == "-"
	l.hip = l.hip || language == "hip" || extension == ".hip"
	file := Argument{Words: []string{name}, File: name, Source: true}
	if language != "none" {
		file.Words = []string{"-x", language, name, "-x", "none"}
	}
	switch {
	case strings.HasPrefix(language, "assembler"), language == "none" && strings.EqualFold(extension, ".s"):
		l.assembly = true
	case strings.HasSuffix(language, "-header"), language == "none" && isHeader(name):
		l.headers = append(l.headers, name)
		return // it adds nothing to an object or a program
	case language != "none", IsSource(name), isModule(name):
		l.sources = append(l.sources, name)
	default:
		l.inputs, file.Source = append(l.inputs, name), false
	}
	l.arguments = append(l.arguments, file)
}

func (l *ccLine) has(options ...string) bool {
	return slices.ContainsFunc(l.args, func(arg string) bool { return slices.Contains(options, arg) })
}

// makesCode is false for preprocessing, precompiled headers and dry runs.
func (l *ccLine) makesCode() bool {
	headersAlone := len(l.headers) > 0 && len(l.sources)+len(l.inputs) == 0 && !l.assembly
	return !l.has("-E", "-M", "-MM", "-fsyntax-only", "-###", "--precompile", "--analyze") &&
		l.output != os.DevNull && !headersAlone && !slices.Contains([]string{".gch", ".pch"}, filepath.Ext(l.output))
}

func (l *ccLine) links() bool { return l.makesCode() && !l.has("-c", "-S") }

// relocatable holds for a link that joins objects into one.
func (l *ccLine) relocatable() bool {
	_, found := withoutLinkerOptions(l.args, "-r", "-i", "-Ur", "-relocatable")
	return l.has("-r") || found != nil
}

func (l *ccLine) linksLibrary() bool {
	return l.links() && l.has("-shared", "--shared", "-dynamiclib", "-bundle")
}

func (l *ccLine) linksProgram() bool { return l.links() && !l.linksLibrary() && !l.relocatable() }

// bare holds for a link that leaves out some of what a compiler would add, and with it gcc's runtimes.
func (l *ccLine) bare() bool { return l.has("-nostdlib", "-nodefaultlibs", "-nostartfiles", "-nolibc") }

// forVisualC holds for clang's link against Microsoft's C runtime. There the objects
// name the libraries, so CMake gives every program -nostdlib.
func (l *ccLine) forVisualC() bool {
	return l.has("-fuse-ld=lld-link", "-fuse-ld=link") || slices.ContainsFunc(l.args, func(arg string) bool { return strings.HasPrefix(arg, "--dependent-lib=") })
}

func (l *ccLine) hasScript() bool {
	return slices.ContainsFunc(l.arguments, func(a Argument) bool { return a.Is("-T", "-Wl,-T", "-Wl,--script") })
}

// freestanding holds for a program without the C library, which every runtime needs.
func (l *ccLine) freestanding() bool {
	return l.linksProgram() && l.has("-nostdlib", "-nodefaultlibs", "-nolibc") && !l.has("-lc") && !l.forVisualC()
}

// takesFlags is false where they would be unused, which -Werror punishes, and
// for a relocatable link, into which clang would copy its runtime.
func (l *ccLine) takesFlags() bool {
	return len(l.sources)+len(l.headers) > 0 || l.links() && !l.relocatable() && (len(l.inputs) > 0 || l.assembly || l.namesLibrary())
}

func (l *ccLine) namesLibrary() bool {
	return l.output != "" && slices.ContainsFunc(l.arguments, func(a Argument) bool { return a.Is("-l") })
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
