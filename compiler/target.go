package compiler

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"example.com/specc/internal/model/catalog"
	"example.com/specc/internal/model/typed"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/plan"
)

// target is a value of the target axis, resolved and with the job's own
// `runs-on` and `container` laid over it.
type target struct {
	plan.Target
	machine
	// runsOn and container are as written, expressions and all.
	runsOn, container *tree.Node
	// image is the container's, resolved.
	image *tree.Node
	// statesOS says that a definition names the system.
	statesOS bool
	// layers are the definitions that it is made of, the most basic first.
	layers []*tree.Node
}

// targetLayers resolves a name to its definitions. As with toolchains, one
// may be `like` the built-in target that it shadows.
func (r resolver) targetLayers(name *tree.Node, within []string) ([]*tree.Node, bool) {
	known, definitions := catalog.Get(), r.top.Targets.Node
	definition := r.definition(targetAxis, name.Text)
	if definition != nil && !slices.Contains(within, name.Text) {
		var layers []*tree.Node
		for _, like := range r.resolve(definition.Get("like")).Each() {
			if r.tooManyLayers(like, len(within)) {
				return nil, false
			}
			base, ok := r.targetLayers(like, append(within, name.Text))
			if !ok {
				return nil, false
			}
			layers = append(layers, base...)
		}
		return append(layers, definition), true
	}

	if entry, ok := known.Targets[name.Text]; ok {
		layer := tree.NewMap()
		for _, key := range slices.Sorted(maps.Keys(entry)) {
			layer.Set(key, tree.String(entry[key]))
		}
		return []*tree.Node{layer}, true
	}
	if _, ok := known.HostedLabel(name.Text); ok {
		return []*tree.Node{tree.NewMap().Set("runs-on", name)}, true
	}
	if definition != nil {
		r.likeCycle(targetAxis, name, within)
		return nil, false
	}
	if r.spec.Root.Lost("targets") && definitions == nil {
		return nil, false // it may be in the section that was refused
	}
	problem := r.problems.Errorf(name.Pos, "unknown-target", "unknown target %q", name.Text)
	problem.Hint = "for a runner of your own, define it: targets: {" + name.Text + ": {runs-on: LABEL}}"
	problem.Suggest(name.Text, slices.Concat(keys(definitions), slices.Sorted(maps.Keys(known.Targets)), known.HostedExamples))
	problem.Hint = cmp.Or(targetHint(strings.ToLower(name.Text)), problem.Hint)
	return nil, false
}

// target resolves the row's target, or the job's machine when name is nil.
func (r resolver) target(name *tree.Node, job *typed.Job) (target, bool) {
	var t target
	var written *tree.Node
	if name != nil {
		var ok bool
		if t.layers, ok = r.targetLayers(name, nil); !ok {
			return t, false
		}
		for _, layer := range t.layers {
			written = tree.Merge(written, layer)
		}
	}
	known, own := catalog.Get(), typed.Reader{}.Target(typed.Of(written))
	definition := r.resolved().Target(typed.Of(r.resolve(written.Without("container", "setup"))))
	stated := cmp.Or(job.RunsOn.Node, own.RunsOn.Node)
	t.runsOn = cmp.Or(stated, tree.String(known.DefaultTarget))
	runsOn := r.resolve(t.runsOn)
	t.machine = machineOf(runsOn)
	t.Name = cmp.Or(name.Str(), strings.Join(strs(runsOn), ","))
	if stated != nil {
		// Without a stated machine, the cell runs on any laptop.
		t.OS, t.Arch = t.os, t.arch
	}
	if os := known.OSWords[strings.ToLower(definition.OS.Literal)]; os != "" {
		t.OS, t.os, t.statesOS = os, os, true
	}
	if t.Cross = r.cross(definition); t.Cross == nil {
		r.applyArch(&t, definition.Arch)
	}
	if t.Cross != nil {
		t.OS = t.assumedOS()
	}
	t.GPU, t.CPU = gpuOf(definition.GPU), typed.Literals(definition.CPU)
	// A job's own label may be of one of GitHub's larger runners, so only this word counts there.
	selfHosted := own.RunsOn.Node != nil && !t.hosted || containsFold(labelsOf(runsOn), "self-hosted")
	t.NoForks = typed.Off(definition.Forks) || !definition.Forks.Known() && selfHosted

	t.container = withGPU(cmp.Or(job.Container.Node, own.Container.Node), t.GPU)
	if container := r.resolved().Container(typed.Of(r.resolve(t.container))); container.Image.Plan() != "" {
		t.Container, t.image, t.os = r.container(container), container.Image.Node, cmp.Or(t.os, "linux")
	}
	return t, true
}

func (c *compiler) cross(definition typed.Target) *plan.Cross {
	if definition.Triple.Literal == "" {
		if emulator := definition.Emulator; emulator.Given() {
			c.problems.Errorf(emulator.Node.Pos, "missing-key", "an emulator needs the `triple` whose programs it runs").
				Hint = "for this machine's own programs, that is a triple such as x86_64-linux-gnu"
		}
		return nil
	}
	return crossFor(definition.Triple.Literal, typed.Texts(definition.Emulator))
}

func crossFor(triple string, emulator []plan.Text) *plan.Cross {
	// Rust spells a triple with a vendor, and Debian without.
	arch, system, _ := strings.Cut(triple, "-")
	system = strings.TrimPrefix(system, "unknown-")
	rustSystem := "-unknown-" + system
	if system == "w64-mingw32" || system == "pc-windows-gnu" {
		system, rustSystem = "w64-mingw32", "-pc-windows-gnu"
	}
	cross := &plan.Cross{Triple: arch + "-" + system, Processor: arch, Emulator: emulator, RustTarget: arch + rustSystem}
	if processor, ok := catalog.Get().Processors[arch]; ok {
		cross.Processor, cross.BigEndian, cross.GoArch = processor.Name, processor.BigEndian, processor.GoArch
		cross.Triple = cmp.Or(processor.GNU, arch) + "-" + system
		cross.RustTarget = processor.Rust + rustSystem
	}
	return cross
}

func gpuOf(gpu typed.GPU) *plan.GPU {
	if !gpu.Given() {
		return nil
	}
	return &plan.GPU{Vendor: gpu.Vendor.Literal, Arch: gpu.Arch.Literal, Count: max(gpu.Count.Literal, 1)}
}

// withGPU adds the options that let a container see the GPUs, unless the user gave them.
func withGPU(container *tree.Node, gpu *plan.GPU) *tree.Node {
	if container.IsNull() || gpu == nil {
		return container
	}
	if !container.IsMap() {
		container = tree.NewMap().Set("image", container)
	}
	options := strings.TrimSpace(container.Get("options").Str())
	given := strings.ReplaceAll(options, "=", " ")
	for _, option := range catalog.Get().GPUOptions[gpu.Vendor] {
		if !strings.Contains(given, strings.TrimSuffix(option, " all")) {
			options = strings.TrimSpace(options + " " + option)
		}
	}
	return container.Without().Set("options", tree.String(options))
}

func (c *compiler) container(resolved typed.Container) *plan.Container {
	c.keepExpressions(resolved.Node.Without("credentials"), resolved.Image.Node)
	return &plan.Container{
		Image: resolved.Image.Plan(), Options: typed.Texts(resolved.Options),
		Env: typed.Variables(resolved.Env), Volumes: typed.Texts(resolved.Volumes),
	}
}
