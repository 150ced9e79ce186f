package compiler

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"example.com/specc/internal/model/catalog"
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
	// layers are the definitions that it is made of, the most basic first.
	layers []*tree.Node
}

// targetLayers resolves a name to its definitions. As with toolchains, one
// may be `like` the built-in target that it shadows.
func (r resolver) targetLayers(name *tree.Node, within []string) ([]*tree.Node, bool) {
	known, definitions := catalog.Get(), r.spec.Root.Get("targets")
	definition := definitions.Get(name.Text)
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
	return nil, false
}

// target resolves the row's target, or the job's machine when name is nil.
func (r resolver) target(name, job *tree.Node) (target, bool) {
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
	known, definition := catalog.Get(), r.resolve(written)
	stated := cmp.Or(job.Get("runs-on"), written.Get("runs-on"))
	t.runsOn = cmp.Or(stated, tree.String(known.DefaultTarget))
	runsOn := r.resolve(t.runsOn)
	t.machine = machineOf(runsOn)
	t.Name = cmp.Or(name.Str(), strings.Join(strs(runsOn), ","))
	if stated != nil {
		// Without a stated machine, the cell runs on any laptop.
		t.OS, t.Arch = t.os, t.arch
	}
	if os := known.OSWords[strings.ToLower(definition.Get("os").Str())]; os != "" {
		t.OS, t.os = os, os
	}
	t.Cross = r.cross(definition)
	if arch := known.ArchWords[strings.ToLower(definition.Get("arch").Str())]; arch != "" && t.Cross == nil {
		t.Arch, t.arch = arch, arch
	}
	if t.Cross != nil {
		t.OS = t.assumedOS()
	}
	t.GPU, t.CPU = r.gpu(definition.Get("gpu")), strs(definition.Get("cpu"))
	forks, set := definition.Get("forks").Bool()
	// A job's own label may be of one of GitHub's larger runners, so only this word counts there.
	selfHosted := written.Get("runs-on") != nil && !t.hosted || containsFold(labelsOf(runsOn), "self-hosted")
	t.NoForks = set && !forks || !set && selfHosted

	t.container = withGPU(cmp.Or(job.Get("container"), written.Get("container")), t.GPU)
	if t.Container = r.container(r.resolve(t.container)); t.Container != nil && t.os == "" {
		t.os = "linux"
	}
	return t, true
}

func (c *compiler) cross(definition *tree.Node) *plan.Cross {
	triple := definition.Get("triple")
	if triple.Str() == "" {
		if emulator := definition.Get("emulator"); !emulator.IsNull() {
			c.problems.Errorf(emulator.Pos, "missing-key", "an emulator needs the `triple` whose programs it runs").
				Hint = "for this machine's own programs, that is a triple such as x86_64-linux-gnu"
		}
		return nil
	}
	// Rust spells a triple with a vendor, and Debian without.
	arch, system, _ := strings.Cut(triple.Text, "-")
	system = strings.TrimPrefix(system, "unknown-")
	cross := &plan.Cross{Triple: arch + "-" + system, Processor: arch, Emulator: c.words(definition.Get("emulator"))}
	cross.RustTarget = arch + "-unknown-" + system
	if processor, ok := catalog.Get().Processors[arch]; ok {
		cross.Processor, cross.BigEndian, cross.GoArch = processor.Name, processor.BigEndian, processor.GoArch
		cross.Triple = cmp.Or(processor.GNU, arch) + "-" + system
		cross.RustTarget = processor.Rust + "-unknown-" + system
	}
	return cross
}

func (c *compiler) gpu(node *tree.Node) *plan.GPU {
	if !node.IsMap() {
		return nil
	}
	if hasExpression(node) {
		c.problems.Errorf(node.Pos, "run-time-target", "a target's gpu must be known when compiling")
	}
	count, _ := strconv.Atoi(node.Get("count").Str())
	return &plan.GPU{Vendor: node.Get("vendor").Str(), Arch: node.Get("arch").Str(), Count: max(count, 1)}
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

func (c *compiler) container(node *tree.Node) *plan.Container {
	image := cmp.Or(node.Get("image"), node)
	if image.Str() == "" {
		return nil
	}
	c.keepExpressions(node.Without("credentials"), image)
	return &plan.Container{
		Image: text(image), Options: c.words(node.Get("options")),
		Env: c.variables(node.Get("env")), Volumes: texts(node.Get("volumes")),
	}
}
