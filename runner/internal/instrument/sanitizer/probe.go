package sanitizer

import (
	"context"
	"embed"
	"errors"
	"maps"
	"runtime"
	"slices"
	"strings"

	"example.com/specc/internal/base/argv"
	"example.com/specc/internal/base/facts"
	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
)

//go:embed assets/probe*
var probeSources embed.FS

// Probe shows that the cell's compilers are the right ones, and that each of
// its sanitizers passes a clean program and catches a planted bug here, or
// survives it. The workspace has what Configure adds for testing or judging.
func Probe(ctx context.Context, w workspace.Workspace) error {
	st, err := loadState(w)
	if err != nil || st.Probed {
		return err
	}
	st.Probed, st.Proved = true, runtimeVariables(w)
	return errors.Join(probeAll(ctx, w, st), w.Save(stateName, st))
}

func probeAll(ctx context.Context, w workspace.Workspace, st *state) error {
	if err := checkSuppressions(w); err != nil {
		return err
	}
	for _, language := range w.Languages() {
		if err := checkToolchain(ctx, w, language); err != nil {
			return err
		}
	}
	if checker, wraps := wrappingChecker(w.Cell); wraps && checker.Kind != facts.Checker {
		return checkInstalled(ctx, w, checker)
	}
	for _, p := range probes(w, st) {
		if err := p.prove(ctx); err != nil {
			return err
		}
	}
	return nil
}

func probes(w workspace.Workspace, st *state) []*probe {
	var all []*probe
	for _, language := range w.Languages() {
		if tools := checkedBy(w, language); len(tools) > 0 {
			all = append(all, &probe{w: w, st: st, language: language, tools: tools})
		}
	}
	return all
}

// probeSteps runs the probes again for each test step that had options of its own.
func probeSteps(ctx context.Context, w workspace.Workspace, st *state) error {
	for _, options := range st.Options {
		if st.Proved == nil || maps.Equal(options, st.Proved) {
			continue
		}
		for _, p := range probes(w.With(workspace.Additions{Env: options}), st) {
			if output, err := p.runAll(ctx, st.Prefix); err != nil {
				return p.fault(ctx, say.Own(strings.Join(p.tools, "+"))+" does not work with a test step's options", output, err)
			}
			p.noteBlindSpots()
		}
	}
	return nil
}

// checkedBy lists the cell's sanitizers that apply to a language.
func checkedBy(w workspace.Workspace, language facts.Language) []string {
	if !w.Uses(language) {
		return nil
	}
	var names []string
	for _, tool := range w.Cell.Sanitize.Tools {
		known := facts.SanitizerNamed(tool.Name)
		if known.Compiled() && len(catalogFlags(tool, language)) > 0 || known.Kind == facts.Checker && language != facts.Go {
			names = append(names, tool.Name)
		}
	}
	return names
}

// probe is a small program in one language, built as the cell's are.
type probe struct {
	w        workspace.Workspace
	st       *state
	language facts.Language
	tools    []string
}

func (p *probe) has(test func(facts.Sanitizer) bool) bool {
	return facts.AnySanitizer(func(name string) bool { return slices.Contains(p.tools, name) }, test)
}

func (p *probe) folder() owned.Folder { return probing.folder(p.w).Sub(string(p.language)) }

// program is the probe, or with the name of a hardening its control, which is built without that.
func (p *probe) program(without string) string {
	if without != "" {
		return p.folder().Path("without-" + without + ".exe")
	}
	return p.folder().Path("probe.exe")
}

func isHardening(name string) bool { return facts.SanitizerNamed(name).Kind == facts.Hardening }

func (p *probe) hardenings() []string {
	return slices.DeleteFunc(slices.Clone(p.tools), func(name string) bool { return !isHardening(name) })
}

func (p *probe) prove(ctx context.Context) error {
	if p.language == facts.Rust {
		if err := checkRustStd(p.w, p.st); err != nil {
			return err
		}
	}
	name := say.Own(strings.Join(p.tools, "+"))
	for _, without := range slices.Concat([]string{""}, p.hardenings()) {
		if output, err := p.build(ctx, without); err != nil {
			return p.fault(ctx, "a small program does not build with "+name, output, err)
		}
	}
	output, err := p.runAll(ctx, p.st.Prefix)
	if err != nil && runtime.GOOS == "linux" && p.st.Prefix == nil {
		// Older runtimes cannot cope with the address space of newer kernels.
		setarch := []string{"setarch", machineName(), "-R"}
		if _, again := p.runAll(ctx, setarch); again == nil {
			p.st.Prefix, err = setarch, nil
			p.w.Note("%s runs here only without address randomisation, so builds and tests run under setarch -R", name)
		}
	}
	if err != nil {
		return p.fault(ctx, name+" does not work on this machine", output, err)
	}
	p.noteProof()
	p.noteBlindSpots()
	return nil
}

func (p *probe) noteProof() {
	language := say.Own(p.language.Title())
	if catchers := slices.DeleteFunc(slices.Clone(p.tools), isHardening); len(catchers) > 0 {
		p.w.Note("%s passed a clean %s probe and caught a planted bug", say.Own(strings.Join(catchers, "+")), language)
	}
	for _, name := range p.hardenings() {
		p.w.Note("%s passed a clean %s probe and survived a planted bug that is fatal without it", say.Own(name), language)
		p.w.Note("%s finds no bugs: a pass shows only that the project works with it", say.Own(name))
	}
}

func machineName() string {
	return map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH]
}

// probeSource names the file with a sanitizer's planted bug.
func probeSource(tool facts.Sanitizer, language facts.Language) string {
	if language == facts.Go && !tool.For(facts.Go).Cgo {
		return "probe-race.go"
	}
	return map[facts.Language]string{facts.C: "probe.c", facts.Rust: "probe.rs", facts.Go: "probe-cgo.go"}[language]
}

func (p *probe) build(ctx context.Context, without string) (string, error) {
	name := probeSource(facts.SanitizerNamed(p.tools[0]), p.language) // go takes one sanitizer at a time
	text, err := probeSources.ReadFile("assets/" + name + ".in")
	if err != nil {
		return "", err
	}
	source := p.folder().Path(name)
	if err := p.folder().WriteFile(name, text); err != nil {
		return "", err
	}
	command := inProject(p.w, p.buildCommand(source, p.program(without))...)
	if without != "" {
		command.Args = append(command.Args, "-fno-sanitize="+facts.SanitizerNamed(without).Check)
	}
	if p.language == facts.C {
		command.Dir = p.folder().Path() // cl.exe leaves its object where it runs
	}
	return combinedOutput(ctx, command)
}

// buildCommand uses the catalog's flags even with `instrument: false`, since
// it is the machine that is on trial.
func (p *probe) buildCommand(source, program string) []string {
	w, flags := p.w, flags(p.w, p.language)
	if p.language == facts.C {
		for _, name := range p.tools {
			flags = slices.Concat(flags, []string{"-DPROBE_" + strings.ReplaceAll(name, "-", "_")}, facts.SanitizerNamed(name).ProbeFlags)
		}
	}
	switch {
	case p.language == facts.Go:
		return slices.Concat([]string{"go", "build", "-ldflags=-w", "-buildvcs=false", "-o", program}, flags, []string{source})
	case p.language == facts.Rust:
		if p.has(facts.Sanitizer.RebuildsStd) {
			flags = append(flags, allowPlainStd)
		}
		return slices.Concat([]string{"rustc", "--edition=2021", "-Awarnings", source, "-o", program}, flags)
	case w.Family().LikeCL():
		return slices.Concat(cCompiler(w), []string{"/nologo", "/Od", source, "/Fe" + program}, flags)
	case wrapper.DeviceASan(w):
		flags = append(flags, "-shared-libsan")
	}
	return slices.Concat(cCompiler(w), wrapper.TargetFlags(w.Cell), machineFlags(w.Env.Copy()), []string{"-w", source, "-o", program}, flags)
}

// machineFlags picks from the user's flags those that choose a runtime. The
// others may name files and libraries that only the project's build can find.
func machineFlags(env proc.Env) []string {
	return slices.DeleteFunc(argv.Shell.Split(env["CFLAGS"]+" "+env["LDFLAGS"]), func(flag string) bool {
		return !slices.ContainsFunc([]string{"-m32", "-m64", "-static-lib", "-shared-lib", "-fuse-ld=", "--sysroot=", "--gcc-toolchain=", "-rtlib=", "-L/", "-Wl,-rpath,", "-no-pie"},
			func(prefix string) bool { return strings.HasPrefix(flag, prefix) })
	})
}
