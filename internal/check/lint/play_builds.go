package lint

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"example.com/specc/internal/base/buildfiles"
	"example.com/specc/internal/syntax/diag"
)

// build is how a folder was configured.
type build struct {
	system  string
	source  string // the project's folder in the repository
	defines map[string]string
}

// program plays a command that may configure, test, or change what those read. Written is its first word.
func (p *play) program(c command, written string, at func() diag.Pos) {
	verb, line := append(c.args, "")[0], strings.Join(c.args, " ")
	switch {
	case c.asksOnly():
	case c.name == "cmake":
		if !c.has("--build", "--install", "-E", "-P", "--open") {
			p.configureCMake(c)
		}
	case c.name == "ctest":
		folder, _ := c.option("--test-dir")
		if name, given := c.option("--preset"); given {
			folder = p.job.repo.testFolder(p.inRepository(p.dir), name, p.checkout)
		}
		p.runTests(c, at(), folder)
	case c.name == "meson" && verb == "test" || c.name == "ninja" && c.has("test"):
		p.runTests(c, at(), takeApart(c.args, "-C").options["-C"])
	case c.name == "meson":
		if !slices.Contains([]string{"compile", "install", "dist", "introspect", "wrap", "subprojects", "devenv"}, verb) {
			p.configureMeson(c)
		}
	case c.name == "patch" || c.name == "git" && c.has("apply", "am", "checkout", "switch") || slices.Contains([]string{"sed", "perl", "cp", "mv"}, c.name) && strings.Contains(line, ".cmake"):
		p.checkout = unknown // the build files are no longer the repository's
	case slices.Contains([]string{"mv", "cp", "ln", "rsync"}, c.name) && len(c.args) > 0:
		if target := p.resolve(c.args[len(c.args)-1]); p.builds[target] != nil && c.has("-r", "-R", "-a", "-s") == (c.name != "mv") {
			p.builds[target] = nil
		}
	case !isKnown(written) || c.has("cmake", "meson") && !containsAny(line, "install", "add", "--build"):
		p.loseTrack() // a wrapper such as emcmake
	case c.name == "source" || c.name == ".":
		p.forgetVariables()
		p.callScript(verb, line)
	case slices.Contains(shells, c.name) || strings.HasPrefix(c.name, "python"):
		p.callScript(verb, line)
	case strings.Contains(written, "/"):
		p.callScript(written, line)
	case c.name == "make" && p.builds[p.dir] == nil:
		p.callScript("Makefile", line)
	}
}

// callScript is for a file that is run and not followed.
func (p *play) callScript(file, arguments string) {
	p.unseen = true
	if inside := p.inRepository(p.resolve(file)); isKnown(inside) {
		text := p.job.repo.text(inside)
		p.work += len(text) / 64
		p.mayConfigure(text + arguments)
	}
}

// mayConfigure is for commands that are not followed. They can turn tests on only by naming such an option.
func (p *play) mayConfigure(text string) {
	p.unseen = true
	if containsAny(strings.ReplaceAll(text, "cmake --build", ""), "cmake", "meson") && containsAny(text, "TEST", "DEVELOP", "tests=", "--preset") {
		p.loseTrack()
		p.primed = true
	}
}

func (p *play) runTests(c command, at diag.Pos, folder string) {
	state := p.shell
	state.builds = maps.Clone(p.builds)
	p.work += len(p.builds)
	folder = p.resolve(folder)
	p.runs = append(p.runs, testRun{c, at, folder, p.inRepository(folder), state})
}

// arguments is a command line of cmake or meson, taken apart.
type arguments struct {
	options, defines map[string]string
	folders          []string
	// open says that a word is not known, or may be any setting.
	open bool
}

// takeApart knows the options that have a value, in the next word or joined to them.
func takeApart(words []string, valued ...string) arguments {
	a := arguments{options: map[string]string{}, defines: map[string]string{}}
	for i := 0; i < len(words); i++ {
		word := words[i]
		found := slices.IndexFunc(valued, func(option string) bool { return strings.HasPrefix(word, option) })
		if found < 0 {
			a.open = a.open || strings.HasPrefix(word, unknown) || strings.IndexAny(word, "%@") == 0
			if !strings.HasPrefix(word, "-") {
				a.folders = append(a.folders, word)
			}
			continue
		}
		option := valued[found]
		value := strings.TrimPrefix(word[len(option):], "=")
		if word == option && i+1 < len(words) {
			i++
			value = words[i]
		}
		a.options[option] = value
		if option == "-D" {
			name, value, _ := strings.Cut(value, "=")
			name, _, _ = strings.Cut(strings.TrimPrefix(name, ":"), ":")
			if !isKnown(value) || strings.Contains(value, "%") {
				value = buildfiles.Unknown
			}
			a.defines[name], a.open = value, a.open || !isKnown(name)
		}
	}
	return a
}

func (p *play) configureCMake(c command) {
	a := takeApart(c.args, "-D", "-S", "-H", "-B", "-G", "-T", "-A", "-C", "-U", "--preset", "--toolchain", "--install-prefix", "--log-level")
	source, folder := cmp.Or(a.options["-S"], a.options["-H"]), a.options["-B"]
	if len(a.folders) > 0 && source == "" {
		source = a.folders[len(a.folders)-1]
		if earlier, configured := p.builds[p.resolve(source)]; configured && folder == "" && (earlier == nil || earlier.source != p.inRepository(p.resolve(source))) {
			p.builds[p.resolve(source)] = nil // it is configured again
			return
		}
	}
	b := &build{"cmake", p.inRepository(p.resolve(source)), a.defines}
	if name, given := a.options["--preset"]; given {
		variables, presetFolder, found := p.job.repo.configurePreset(b.source, name, p.checkout)
		if !found || c.has("--workflow") {
			p.loseTrack()
			return
		}
		b.defines, folder = variables, cmp.Or(folder, presetFolder)
		maps.Copy(b.defines, a.defines)
	}
	// These files are read before the project's, and may set its options.
	for _, file := range []string{a.options["--toolchain"], b.defines["CMAKE_TOOLCHAIN_FILE"], b.defines["CMAKE_PROJECT_INCLUDE"], b.defines["CMAKE_PROJECT_INCLUDE_BEFORE"]} {
		a.open = a.open || file != "" && strings.Contains(p.job.repo.text(p.inRepository(p.resolve(file)))+p.job.repo.text(path.Join(b.source, file)), "TEST")
	}
	p.configure(folder, b, a.open || len(a.folders) > 1 || a.options["-C"]+a.options["-U"] != "")
}

func (p *play) configureMeson(c command) {
	a := takeApart(c.args, "-D", "--buildtype", "--prefix", "--libdir", "--cross-file", "--native-file", "--backend", "--default-library",
		"--wrap-mode", "--warnlevel", "--optimization", "--auto-features", "--force-fallback-for", "--unity", "--layout", "--pkg-config-path")
	if len(a.folders) > 0 && a.folders[0] == "setup" {
		a.folders = a.folders[1:]
	}
	if len(a.folders) == 0 || len(a.folders) > 2 || a.folders[0] == "configure" {
		p.loseTrack()
		return
	}
	// Meson takes the two folders in either order.
	folder, source := a.folders[0], append(a.folders, ".")[1]
	if p.job.repo.text(p.inRepository(p.resolve(folder))+"/meson.build") != "" {
		folder, source = source, folder
	}
	p.configure(folder, &build{"meson", p.inRepository(p.resolve(source)), a.defines}, a.open || a.options["--cross-file"]+a.options["--native-file"]+a.options["--auto-features"] != "")
}

func (p *play) configure(folder string, b *build, open bool) {
	if folder = p.resolve(folder); !isKnown(folder) {
		p.loseTrack()
		return
	}
	earlier, again := p.builds[folder]
	p.builds[folder] = b
	// Meson does not configure a folder again unless it is told to.
	if open || p.primed || !isKnown(b.source) || again && (earlier == nil || b.system == "meson") {
		p.builds[folder], p.unseen = nil, true
	} else if again {
		// The folder's cache keeps these, unless it was removed in between.
		for name := range earlier.defines {
			b.defines[name] = cmp.Or(b.defines[name], buildfiles.Unknown)
		}
	}
}
