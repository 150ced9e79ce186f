package buildsys

import (
	"cmp"
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/internal/base/buildargs"
	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/machine/host"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/toolchain/identity"
)

type cmake struct{ *project }

func newCMake(p *project) system { return cmake{p} }

func (c cmake) needs() []string {
	switch generator := c.generator(); {
	case strings.HasPrefix(generator, "Ninja"):
		return words("cmake", "ctest", "ninja")
	case generator == "Unix Makefiles" || generator == "" && c.preset == "" && c.w.Cell.Target.OS != "windows":
		return words("cmake", "ctest", "make")
	}
	return words("cmake", "ctest")
}

// generator is the spec's, else Ninja if it is installed, else CMake's default, which is empty.
// A preset's own wins over it.
func (c cmake) generator() string {
	chosen := option(c.args, "-G")
	for _, arg := range c.args {
		if joined, ok := strings.CutPrefix(arg, "-G"); ok && joined != "" {
			chosen = joined
		}
	}
	// Only Visual Studio and Xcode take a platform or a toolset. They ignore CC, so Windows needs Ninja otherwise.
	if (c.w.Env.Has("ninja") || c.ownsWindowsCompiler()) && !buildargs.Mentions(c.args, "-A", "-T") {
		return cmp.Or(chosen, c.w.Env.Get("CMAKE_GENERATOR"), "Ninja")
	}
	return cmp.Or(chosen, c.w.Env.Get("CMAKE_GENERATOR"))
}

func (c cmake) ownsWindowsCompiler() bool {
	return c.w.Family().LikeCL() || c.w.Cell.Target.OS == "windows" && c.w.Cell.Toolchain.CC != ""
}

// cmakePreset is what a configure preset sets, with its macros expanded.
type cmakePreset struct{ Variables, Environment map[string]string }

const presetRecord = "cmake-preset"

// readPreset asks CMake, which alone knows all of inheritance, includes and conditions.
func (c cmake) readPreset(ctx context.Context) (cmakePreset, error) {
	preset := cmakePreset{map[string]string{}, map[string]string{}}
	if c.preset == "" {
		return preset, nil
	}
	section := preset.Variables
	return preset, c.query(ctx, c.command(words("cmake", "--preset", c.preset, "-B", c.w.Build.Path(), "-N")), func(line string) {
		if strings.HasPrefix(line, "Preset environment") {
			section = preset.Environment
		} else if name, value, ok := strings.Cut(line, `="`); ok {
			name, _, _ = strings.Cut(strings.TrimSpace(name), ":")
			section[name] = strings.TrimSuffix(value, `"`)
		}
	})
}

// withPreset gives a build or test the preset's variables, as its own build and test presets would.
func (c cmake) withPreset(command proc.Command) proc.Command {
	var preset cmakePreset
	_, _ = c.w.Load(presetRecord, &preset) // there is none after a build script
	return withVariables(command, preset.Environment)
}

// withVariables adds a preset's environment, but for what makes the cell.
func withVariables(command proc.Command, environment map[string]string) proc.Command {
	command.Env = command.Env.With()
	for name, value := range environment {
		switch {
		case strings.HasSuffix(name, "SAN_OPTIONS") && command.Env[name] != "":
			command.Env[name] = value + ":" + command.Env[name] // the last wins, and the cell's catch the reports
		case name != "CC" && name != "CXX":
			command.Env[name] = value
		}
	}
	return command
}

var visualStudioPlatforms = map[string]string{"386": "Win32", "amd64": "x64", "arm64": "ARM64"}

func (c cmake) choosesVisualStudio() bool {
	return strings.HasPrefix(c.generator(), "Visual Studio") || buildargs.Mentions(c.args, "-T")
}

// cellDefines makes the build the cell's. The spec's own defines come later, and win.
func (c cmake) cellDefines(preset cmakePreset) (own []string) {
	if c.buildType != "" || preset.Variables["CMAKE_BUILD_TYPE"] == "" {
		own = append(own, "CMAKE_BUILD_TYPE="+c.ownType())
	}
	for _, language := range [][2]string{{"C", "CC"}, {"CXX", "CXX"}, {"CUDA", "CUDACXX"}, {"HIP", "HIPCXX"}} {
		variable, cells := "CMAKE_"+language[0]+"_COMPILER", identity.Command(c.w.Env.Copy(), language[1])
		if c.w.Cell.Toolchain.Name != "" && len(cells) > 0 && preset.Variables[variable]+preset.Environment[language[1]] != "" {
			own = append(own, variable+"="+filepath.ToSlash(strings.Join(cells, ";")))
		}
	}
	if cross := c.w.Cell.Target.Cross; cross != nil {
		processor := cmp.Or(strings.ToUpper(c.w.Cell.Target.BuildArch), cross.Processor) // Windows says ARM64
		own = append(own, "CMAKE_SYSTEM_NAME="+systemOf(cross.Triple), "CMAKE_SYSTEM_PROCESSOR="+processor)
		own = append(own, c.findRoots()...)
		if len(c.w.Extras().Launcher) > 0 {
			own = append(own, "CMAKE_CROSSCOMPILING_EMULATOR="+c.launcher().Path())
		} else if cross.Triple == host.X86Triple && disk.Exists(host.X86Loader) {
			own = append(own, "CMAKE_CROSSCOMPILING=FALSE") // or try_run refuses to run its program
		}
	}
	if platform := visualStudioPlatforms[c.w.Cell.Target.BuildArch]; platform != "" && c.choosesVisualStudio() && !buildargs.Mentions(c.args, "-A") {
		own = append(own, "CMAKE_GENERATOR_PLATFORM="+platform)
	}
	if c.w.Family() == facts.MSVC && c.w.Cell.Sanitize.Has("asan") {
		// These are CMake's defaults without /RTC1, which cl refuses beside ASan.
		own = append(own, "CMAKE_C_FLAGS_DEBUG=/Zi /Ob0 /Od", "CMAKE_CXX_FLAGS_DEBUG=/Zi /Ob0 /Od")
	}
	if architectures := c.w.Env.Get("CUDAARCHS"); architectures != "" && c.w.Cell.Target.GPU != nil {
		own = append(own, "CMAKE_CUDA_ARCHITECTURES="+architectures)
	}
	if architectures := c.w.Env.Get("GPU_TARGETS"); architectures != "" {
		own = append(own, "CMAKE_HIP_ARCHITECTURES="+architectures, "GPU_TARGETS="+architectures, "AMDGPU_TARGETS="+architectures)
	}
	return own
}

func (c cmake) configureCommand(preset cmakePreset) proc.Command {
	from := words("-S", c.source)
	if c.preset != "" {
		from = words("--preset", c.preset)
	}
	command := c.command(words("cmake"), from, words("-B", c.w.Build.Path()), each("-D", c.cellDefines(preset)), each("-D", c.defines), c.args)
	if generator := c.generator(); generator != "" && !buildargs.Mentions(c.args, "-G") {
		command.Env = command.Env.With("CMAKE_GENERATOR", generator)
	}
	return command
}

func (c cmake) configure(ctx context.Context) error {
	preset, err := c.readPreset(ctx)
	if err != nil {
		return err
	}
	if err := c.w.Save(presetRecord, preset); err != nil {
		return err
	}
	c.noteOptimisedDefault()
	command := c.configureCommand(preset)
	if c.stillConfigured(command) {
		return nil
	}
	// CMake leaves the list of a project that has stopped testing, and keeps an option's old default.
	stale := words("CTestTestfile.cmake")
	if slices.ContainsFunc(c.changed, func(file string) bool { return path.Base(file) == "CMakeLists.txt" || hasExtension(file, ".cmake") }) {
		stale = append(stale, "CMakeCache.txt")
	}
	for _, name := range stale {
		err = errors.Join(err, c.w.Build.Remove(name))
	}
	if err != nil {
		return err
	}
	return c.runConfigure(ctx, command)
}

func (c cmake) outdatedBy(file string) bool {
	name := path.Base(file)
	return strings.HasPrefix(name, "CMake") && strings.HasSuffix(name, "Presets.json") && c.preset != ""
}

// configuration is what --config and -C need, which a multi-config generator cannot do without.
func (c cmake) configuration() string {
	cache := map[string]string{}
	_ = readLines(c.w.Build.Path("CMakeCache.txt"), func(line []byte) { // there is none before the first run
		if name, rest, _ := strings.Cut(string(line), ":"); name == "CMAKE_BUILD_TYPE" || name == "CMAKE_CONFIGURATION_TYPES" {
			_, cache[name], _ = strings.Cut(rest, "=")
		}
	})
	wanted := cmp.Or(cache["CMAKE_BUILD_TYPE"], c.ownType())
	if offered := strings.Split(cache["CMAKE_CONFIGURATION_TYPES"], ";"); offered[0] != "" && c.buildType == "" && !slices.Contains(offered, wanted) {
		return offered[0]
	}
	return wanted
}

func (c cmake) buildCommand(step buildStep) proc.Command {
	args := words("cmake", "--build", c.w.Build.Path(), "--config", c.configuration(), "--parallel", c.jobs())
	if len(step.targets) > 0 {
		args = append(append(args, "--target"), step.targets...)
	}
	return c.command(args, step.args)
}

func (c cmake) buildCommands(step buildStep) []proc.Command {
	preset := cmakePreset{Variables: map[string]string{}}
	if c.preset != "" {
		preset.Variables["CMAKE_BUILD_TYPE"] = "the preset's"
	}
	return []proc.Command{c.configureCommand(preset), c.buildCommand(step)}
}

func (c cmake) build(ctx context.Context, step buildStep) error {
	return c.run(ctx, c.withPreset(c.buildCommand(step)))
}
