package sanitizer

import (
	"cmp"
	"context"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"

	"example.com/specc/internal/base/facts"
	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
)

// The proof of a project with more than these says how many it left out.
const (
	mostSpecimens = 12
	mostRecipes   = 16
	mostStarts    = 12
)

// proof shows that the sanitizers see the project's own code. The machine's probe cannot:
// the project's flags, its link lines and its tests' variables may each blind them.
type proof struct {
	w      workspace.Workspace
	st     *state
	folder owned.Folder
	// control has nothing of the project's.
	control func() (*specimen, error)
	// shown holds the recipes, links and starts with which bugs were caught.
	shown [3]map[string]bool
}

func proveProject(ctx context.Context, w workspace.Workspace, st *state, compiles []wrapper.Compile) error {
	if !hasHook || len(activeRuntimes(w.Cell)) == 0 {
		return nil
	}
	specimens := limited(w, planSpecimens(w, compiles))
	if specimens == nil {
		return nil
	}
	p := &proof{w: w, st: st, folder: probing.folder(w).Sub("project"), shown: [3]map[string]bool{{}, {}, {}}}
	p.control = sync.OnceValues(func() (*specimen, error) {
		s := &specimen{recipes: []recipe{cellRecipe(w)}}
		return s, s.build(ctx, w, p.folder)
	})
	// The hook in the copies acts only while tests run.
	if err := enter(w, checking); err != nil {
		return err
	}
	defer leave(w)
	defer func() { _ = p.folder.Discard() }() // the next run empties Scratch in any case
	trials := make([]specimenTrial, len(specimens))
	each(len(specimens), func(i int) { trials[i] = p.try(ctx, specimens[i]) })
	for _, trial := range trials {
		if err := p.judge(ctx, trial); err != nil || ctx.Err() != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
	}
	if len(p.shown[0]) > 0 {
		w.Note("%s caught planted bugs in copies of the project's own programs: %s, %s, %s", say.Own(strings.Join(toolNames(w.Cell), "+")),
			say.Own(result.Count(len(p.shown[0]), "set")+" of flags"), say.Own(result.Count(len(p.shown[1]), "link line")), say.Own(result.Count(len(p.shown[2]), "environment")))
	}
	return nil
}

func limited(w workspace.Workspace, specimens []*specimen) []*specimen {
	left := max(len(specimens)-mostSpecimens, 0)
	specimens = specimens[:len(specimens)-left]
	for _, s := range specimens {
		left += max(len(s.recipes)-mostRecipes, 0) + max(len(s.starts)-mostStarts, 0)
		s.recipes, s.starts = s.recipes[:min(len(s.recipes), mostRecipes)], s.starts[:min(len(s.starts), mostStarts)]
	}
	if left > 0 {
		w.Note("not proved, since there are too many: %d more ways in which the project compiles, links or starts its tests", left)
	}
	return specimens
}

// each calls work for each number below count, on all processors.
func each(count int, work func(i int)) {
	turns := make(chan struct{}, runtime.NumCPU())
	var group sync.WaitGroup
	for i := range count {
		turns <- struct{}{}
		group.Go(func() {
			work(i)
			<-turns
		})
	}
	group.Wait()
}

// specimenTrial is what became of all the bugs in a specimen.
type specimenTrial struct {
	*specimen
	attempts []attempt
	outcomes []outcome
	// unclear is why some have no outcome, and partial why the program's own code had to be left out.
	unclear, partial error
}

func (p *proof) try(ctx context.Context, s *specimen) specimenTrial {
	t := specimenTrial{specimen: s, unclear: s.build(ctx, p.w, p.folder)}
	if t.unclear == nil {
		t.attempts = p.attempts(s)
		errs := make([]error, len(t.attempts))
		t.outcomes = make([]outcome, len(t.attempts))
		each(len(t.attempts), func(i int) { t.outcomes[i], errs[i] = p.run(ctx, t.attempts[i]) })
		if at := slices.Index(t.outcomes, unclear); at >= 0 {
			t.unclear = errs[at]
		}
	}
	if t.unclear == nil || !s.link.Links || slices.Contains(t.outcomes, missed) {
		return t
	}
	// A test may have removed the program's objects, or its libraries.
	less := *s
	if less.whole = false; !s.whole {
		less.link = wrapper.Compile{}
	}
	next := p.try(ctx, &less)
	if s.replaced != nil || !s.whole {
		next.partial = t.unclear
	}
	return next
}

// attempts has each recipe and each start once, and not each pair of them.
func (p *proof) attempts(s *specimen) (all []attempt) {
	for i := range max(len(s.recipes), len(s.starts)) {
		a := attempt{specimen: s, recipe: i % len(s.recipes), start: s.starts[i%len(s.starts)]}
		for _, tool := range activeRuntimes(p.w.Cell) {
			if !p.has(s, s.recipes[a.recipe], tool) {
				continue
			}
			for _, plant := range slices.Concat([]string{""}, slices.Sorted(maps.Keys(tool.Plants))) {
				// An emulator takes a second for each start of ASan.
				if a.bug = (bug{tool, plant}); (plant == "" || p.w.Emulator() == nil) && !p.forgoes(a) {
					all = append(all, a)
				}
			}
		}
	}
	return all
}

// has is false for what the project's own switch builds without a sanitizer, which Verify has judged.
func (p *proof) has(s *specimen, r recipe, tool facts.Sanitizer) bool {
	if tool.Evidence.LinkOnly && s.link.Links {
		return provide(s.link.Sanitizers, tool.Name)
	}
	return provide(wrapper.Sanitizers(wrapper.Words(r.flags)), tool.Name)
}

// forgoes holds for a leak, where leaks are an extra that has been turned off by name.
func (p *proof) forgoes(a attempt) bool {
	return a.bug.isLeak() && (a.python || !p.w.Cell.Sanitize.Has(a.bug.tool.Name) && leaksAreOff(a.start.env))
}

func leaksAreOff(options map[string]string) bool {
	value := lastOption(options["ASAN_OPTIONS"]+":"+options["LSAN_OPTIONS"], "detect_leaks")
	return value == "0" || value == "false" || value == "no"
}

func (p *proof) judge(ctx context.Context, t specimenTrial) error {
	w := p.w
	for i, a := range t.attempts {
		switch t.outcomes[i] {
		case missed:
			if err := p.explain(ctx, a); err != nil {
				return err
			}
		case caughtOnStream:
			w.Note("a test sends the reports of %s to its own output, so specc sees only whether it fails", shortPath(w, a.start.program))
			fallthrough
		case caught:
			p.shown[0][a.recipes[a.recipe].key()], p.shown[1][a.program], p.shown[2][a.start.kind()] = true, true, true
		}
	}
	switch {
	case t.unclear != nil:
		w.Note("not proved for %s: %v", t.name, t.unclear)
	case t.partial != nil:
		w.Note("proved for %s only in part: %v", t.name, t.partial)
	}
	if !isActive(w.Cell, "lsan") || leaksAreOff(runtimeVariables(w)) {
		return nil
	}
	for _, started := range t.starts {
		if t.python {
			w.Note("Python runs with the sanitizer's runtime preloaded, and its leaks are not checked")
		} else if leaksAreOff(started.env) {
			w.Note("leaks are not checked where a test turns detect_leaks off, as for %s", shortPath(w, started.program))
		}
	}
	return nil
}
