package spec

import (
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"example.com/specc/internal/base/configfile"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/internal/syntax/shape"
	"example.com/specc/internal/syntax/tree"
	"example.com/specc/spec/internal/policy"
)

// Load reads a repository's specs. Files maps paths from its root to content:
// ConfigPath, or the same with .yml, is the configuration, a .cue file is policy, specc-known.yaml
// has the known findings, and any other file outside .specc/ is a spec. The set holds what could be read, whatever the errors.
func Load(files map[string][]byte) (*Set, diag.List) {
	l := &loader{}
	set := &Set{}
	config := configfile.Among(files)
	if data, ok := files[config]; ok {
		l.loadConfig(config, data)
		set.Config = l.config
	}
	if data, ok := files[configfile.Known]; ok {
		set.Known = l.loadKnown(configfile.Known, data)
	}
	set.Specs = l.loadSpecs(files)
	slices.SortStableFunc(set.Specs, func(a, b *Spec) int { return strings.Compare(a.Name, b.Name) })
	l.enforce(files, set.Specs)
	l.checkConfigName(files)
	return set, l.faults.Sorted()
}

var definitionSections = []string{"toolchains", "targets"}

type loader struct {
	faults    diag.List
	config    *tree.Node
	templates *scope // the configuration's
	// configBroken says that a name which cannot be found may be in the part that was refused.
	configBroken bool
}

// loadSpecs reads the specs side by side. They share only the configuration, which is finished.
func (l *loader) loadSpecs(files map[string][]byte) []*Spec {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(file string) bool {
		return configfile.Is(file) || file == configfile.Known || path.Ext(file) == ".cue" || strings.HasPrefix(file, ".specc/")
	})
	specs, loaders := make([]*Spec, len(names)), make([]loader, len(names))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, file := range names {
		loaders[i] = loader{config: l.config, templates: l.templates, configBroken: l.configBroken}
		group.Go(func() error {
			specs[i] = loaders[i].loadSpec(file, files[file])
			return nil
		})
	}
	_ = group.Wait() // faults are diagnostics
	for _, each := range loaders {
		l.faults = append(l.faults, each.faults...)
	}
	return slices.DeleteFunc(specs, func(s *Spec) bool { return s == nil })
}

// enforce holds the specs to the policies beside them.
func (l *loader) enforce(files map[string][]byte, specs []*Spec) {
	policies, faults := policy.Compile(files)
	l.faults = append(l.faults, faults...)
	for _, s := range specs {
		if path.Dir(s.Path) != Dir {
			continue
		}
		var broken []*tree.Node // what they lack may have been refused
		for _, job := range s.Jobs {
			if job.Broken {
				broken = append(broken, job.Node)
			}
		}
		l.faults = append(l.faults, policies.Check(document(s.Path, s.Root), broken)...)
	}
}

func start(file string) diag.Pos { return diag.Pos{File: file, Line: 1, Column: 1} }

// check holds a value to a definition, and reports whether all of it passed.
func (l *loader) check(definition string, pair tree.Pair, mode shape.Mode) (kept *tree.Node, ok bool) {
	kept, faults := shape.Check(definition, pair, mode)
	l.faults = append(l.faults, faults...)
	return kept, !faults.HasErrors()
}

// document pairs a file's root with a key that stands for the file.
func document(file string, root *tree.Node) tree.Pair {
	return tree.Pair{Key: &tree.Node{Pos: start(file), Text: path.Base(file)}, Value: root}
}

func (l *loader) loadConfig(file string, data []byte) {
	root, faults := tree.Parse(file, data)
	if root == nil && faults[0].Code == "empty-file" {
		return // every setting is optional
	}
	l.faults = append(l.faults, faults...)
	if l.configBroken = root == nil; l.configBroken {
		return
	}
	l.config, _ = l.check("Config", document(file, withoutTemplates(root)), shape.Whole)
	keepNames(l.config, root)
	l.templates = l.newScope(root, nil)
}

func (l *loader) loadSpec(file string, data []byte) *Spec {
	parsed, faults := tree.Parse(file, data)
	if l.faults = append(l.faults, faults...); parsed == nil {
		return nil
	}
	templates := l.newScope(parsed, l.templates)
	// The jobs are checked one by one, once their templates are in.
	frame, jobs := withoutTemplates(parsed), parsed.Get("jobs")
	if jobs.IsMap() {
		frame.Set("jobs", tree.NewMap())
	}
	root, _ := l.check("Spec", document(file, frame), shape.Whole)
	keepNames(root, parsed)
	s := &Spec{Name: strings.TrimSuffix(path.Base(file), path.Ext(file)), Path: file, Root: root}
	if jobs.IsMap() {
		s.Jobs = l.loadJobs(parsed.Entry("jobs"), templates)
	}
	l.checkNeeds(s.Jobs)
	if root == nil || len(s.Jobs) == 0 || templates.exhausted || l.configBroken {
		return nil
	}
	if l.assemble(s, jobs.Pos); !l.fitsGitHub(s) {
		return nil
	}
	return s
}

// withoutTemplates leaves out a well-formed `templates`, whose entries are checked as fragments.
func withoutTemplates(root *tree.Node) *tree.Node {
	switch {
	case root.Get("templates").IsMap():
		return root.Without("templates")
	case root.IsMap():
		return root.Without()
	}
	return root
}

// keepNames leaves an empty definition in the place of a refused one, so that its users are not reported too.
func keepNames(checked, parsed *tree.Node) {
	for _, section := range definitionSections {
		kept := checked.Get(section)
		if written := parsed.Get(section).Entries(); kept != nil && len(kept.Pairs) < len(written) {
			empty := tree.NewMap()
			for _, pair := range written {
				empty.Pairs = append(empty.Pairs, tree.Pair{Key: pair.Key, Value: tree.NewMap()})
			}
			checked.Set(section, tree.Merge(empty, kept))
		}
	}
}

// assemble puts the checked jobs and the configuration's definitions into the root.
func (l *loader) assemble(s *Spec, jobsAt diag.Pos) {
	jobs := &tree.Node{Kind: tree.Map, Pos: jobsAt}
	for _, job := range s.Jobs {
		jobs.Pairs = append(jobs.Pairs, tree.Pair{Key: job.ID, Value: job.Node})
	}
	s.Root = s.Root.Without("templates").Set("jobs", jobs)
	for _, section := range definitionSections {
		shared := l.config.Get(section)
		if shared == nil {
			continue
		}
		own, shadowed := s.Root.Get(section).Entries(), map[string]bool{}
		for _, pair := range own {
			shadowed[pair.Key.Text] = true
		}
		all := shared.Without()
		all.Pairs = append(slices.DeleteFunc(all.Pairs, func(pair tree.Pair) bool { return shadowed[pair.Key.Text] }), own...)
		s.Root.Set(section, all)
	}
}
