package buildsys

import (
	"bytes"
	"os"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unicode"

	"example.com/specc/internal/base/parallel"
)

// includes is the files that a project's code and Makefiles pull in, whatever
// they are called. It goes by a file's last name and ignores conditions, so it
// may find too many, which costs a build, and needs no compiler's help.
type includes struct {
	// Each holds the folders of the files that pull a name in.
	included  map[string][]string // in any way
	assembled map[string][]string // by the assembler, and so unknown to a compiler's list of dependencies
	inRules   map[string][]string // any word of a Makefile
	// computed says that a macro names a file, which may then be any.
	computed bool
	// taking is held to take a line in, since files are read side by side.
	taking sync.Mutex
}

var (
	includeForms = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)#\s*(?:include|include_next|import|embed)\s*("[^"]*"|<[^>]*>|\w.*)` +
			`|#\s*define\s+\w+\s+("[^"]*"|<[^>]*>)|^\s*[-s%]?include\s+(.*)|(?:-include|-imacros|-D\w+=)\s*(\S+)`)
	})
	assemblerForm = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)(?:incbin|\.include)\b(.*)`) })
	computedForm  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*#\s*(?:include|embed)\s+[A-Za-z_]`) })
)

// namesIn splits a text into what may be the last names of files.
func namesIn(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-+*", r)
	})
}

// lookUp gives the folders that pull a file in, by its name or as *.EXT.
func lookUp(names map[string][]string, file string) []string {
	parts := namesIn(path.Base(file))
	if len(parts) == 0 {
		return nil
	}
	last := parts[len(parts)-1]
	if extension := path.Ext(last); extension != "" && !isCode(file) {
		return slices.Concat(names[last], names["*"+extension])
	}
	return names[last]
}

func (in *includes) has(file string) bool { return lookUp(in.included, file) != nil }

// mayHave counts any file that a macro could name, but for the specs.
func (in *includes) mayHave(file string) bool {
	return in.has(file) || in.computed && !isCode(file) && !strings.HasPrefix(file, ".github/") && !strings.HasPrefix(file, ".specc/")
}

const (
	// mostReaders bounds the files that are in memory at once.
	mostReaders   = 4
	filesInABatch = 256
)

// findIncludes reads the files that start picks, and then all that they pull in.
func (p *project) findIncludes(start func(file string) bool) *includes {
	in := &includes{included: map[string][]string{}, assembled: map[string][]string{}, inRules: map[string][]string{}}
	read := map[string]bool{}
	for {
		var next []string
		for name := range p.listed {
			if !read[name] && (start(name) || in.has(name)) {
				read[name], next = true, append(next, name)
			}
		}
		if next == nil {
			return in
		}
		parallel.Each(slices.Collect(slices.Chunk(next, filesInABatch)), min(runtime.GOMAXPROCS(0), mostReaders), func(_ int, batch []string) {
			for _, name := range batch {
				in.read(name, p.w.Abs(name))
			}
		})
	}
}

// read passes over what it cannot read, since that cannot be built either.
func (in *includes) read(name, file string) {
	const large = 1 << 20
	info, err := os.Stat(file)
	switch {
	case err != nil || !info.Mode().IsRegular(): // a link may lead to a device
	case isMakefile(name) || info.Size() > large:
		_ = readLines(file, in.reader(name))
	default:
		// Few lines of code have one of these, and to search for them is much faster than to look at each line.
		text, _ := os.ReadFile(file)
		take := in.reader(name)
		for _, sign := range []string{"#", "nc", "NC", "-D", "-im"} {
			for rest := text; ; {
				before, _, found := bytes.Cut(rest, []byte(sign))
				if !found {
					break
				}
				start := bytes.LastIndexByte(before, '\n') + 1
				var line []byte
				line, rest, _ = bytes.Cut(rest[start:], []byte("\n"))
				take(bytes.TrimSuffix(line, []byte("\r")))
			}
		}
	}
}

func (in *includes) reader(file string) func(line []byte) {
	folder, rules := path.Dir(file), isMakefile(file)
	add := func(to map[string][]string, parts ...[]byte) {
		for _, name := range namesIn(string(bytes.Join(parts, []byte(" ")))) {
			if !slices.Contains(to[name], folder) {
				to[name] = append(to[name], folder)
			}
		}
	}
	return func(line []byte) {
		in.taking.Lock()
		defer in.taking.Unlock()
		if rules {
			code, _, _ := bytes.Cut(line, []byte("#"))
			add(in.inRules, code)
		}
		if !mayInclude(line) {
			return
		}
		for _, match := range includeForms().FindAllSubmatch(line, -1) {
			add(in.included, match[1:]...)
		}
		if match := assemblerForm().FindSubmatch(line); match != nil {
			add(in.included, match[1])
			add(in.assembled, match[1])
		}
		in.computed = in.computed || !rules && computedForm().Match(line)
	}
}

// mayInclude spares most lines the patterns.
func mayInclude(line []byte) bool {
	return slices.ContainsFunc([]string{"inc", "INC", "import", "embed", "define", "-D", "-imacros"}, func(sign string) bool {
		return bytes.Contains(line, []byte(sign))
	})
}

// includes reads the project when a change first raises the question.
func (p *project) includes() *includes {
	if p.included == nil {
		p.included = p.findIncludes(func(file string) bool { return isNative(file) || isMakefile(file) })
	}
	return p.included
}

// overlooks is for a build that follows the compiler's lists of dependencies.
func (p *project) overlooks(file string) bool {
	return (!isCode(file) || hasExtension(file, ".s", ".asm", ".inc")) && lookUp(p.includes().assembled, file) != nil
}
