package sanitizer

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/toolchain/wrapper"
)

// suspect is something of the project's, and an attempt without it.
type suspect struct {
	name    say.Text
	without attempt
	// rebuild is false where only the start differs.
	rebuild bool
}

// explain fails the cell for a bug that was missed, and finds the cause by leaving out one thing at a time.
// It passes a bug that is missed without anything of the project's, as the spec's own flags may ask.
func (p *proof) explain(ctx context.Context, a attempt) error {
	tool, what := say.Own(a.bug.tool.Name), say.Own(a.bug.description())
	if control, err := p.control(); err == nil && (a.bug.plant != "" || !p.w.Cell.Sanitize.Has(a.bug.tool.Name)) {
		if got, _ := p.run(ctx, attempt{specimen: control, start: plainStart(p.w), bug: a.bug}); got != caught {
			p.w.Note("with this cell's own settings, %s misses a planted %s", tool, what)
			return nil
		}
	}
	r := a.recipes[a.recipe]
	isWhole := func(flag wrapper.Argument) bool {
		return flag.Is("-fsanitize=") && strings.Contains(flag.Words[0], a.bug.tool.Check)
	}
	if a.bug.tool.Parts != nil && !slices.ContainsFunc(r.flags, isWhole) {
		p.w.Note("not proved for %s: it has only some checks of %s, and none of those has a planted bug", r.source, tool)
		return nil
	}
	alone := *a.specimen
	alone.recipes = []recipe{r}
	rebuilt := attempt{specimen: &alone, start: a.start, bug: a.bug}
	const inTest, inFile say.Own = "leave that out in this cell", "leave that out in this cell, or exempt the file with sanitize.skip"
	for _, group := range []struct {
		suspects []suspect
		remedy   say.Own
	}{
		{p.inStart(a), inTest}, {p.inRecipe(rebuilt), inFile}, {inCode(rebuilt), inFile}, {p.inLink(rebuilt), inTest},
		{p.inLackOfOptions(a), "let the test add to the variables that it is given"},
	} {
		if guilty := p.convict(ctx, group.suspects); guilty != nil {
			return say.Errorf("%s misses a planted %s in %s; the cause is %s; %s", tool, what, a.name, say.Join(guilty, ", with "), group.remedy)
		}
	}
	return say.Errorf("%s misses a planted %s in %s, for more than one cause; look at its link line, its test's variables, and the flags of %s: %s",
		tool, what, a.name, r.source, strings.Join(wrapper.Words(r.flags), " "))
}

func (p *proof) convict(ctx context.Context, suspects []suspect) (guilty []say.Text) {
	const most = 24
	suspects = suspects[:min(len(suspects), most)]
	cured := make([]bool, len(suspects))
	each(len(suspects), func(i int) {
		if a := suspects[i].without; !suspects[i].rebuild || a.build(ctx, p.w, p.folder) == nil {
			got, _ := p.run(ctx, a)
			cured[i] = got == caught
		}
	})
	for i, s := range suspects {
		if cured[i] {
			guilty = append(guilty, s.name)
		}
	}
	return guilty
}

func (p *proof) inStart(a attempt) (suspects []suspect) {
	ours := plainStart(p.w).env
	for _, variable := range slices.Sorted(maps.Keys(a.start.env)) {
		if !isOptionsVariable(variable) && a.start.env[variable] != ours[variable] {
			without := a
			without.start.env = a.start.env.With(variable, ours[variable])
			suspects = append(suspects, suspect{name: say.Sprintf("the test's %s=%s", say.Own(variable), a.start.env[variable]), without: without})
		}
	}
	a.start.withOptions(func(variable, name, value string) string {
		if lastOption(ours[variable], name) != value {
			without := a
			without.start = a.start.withOptions(func(otherVariable, other, otherValue string) string {
				if otherVariable == variable && other == name && otherValue == value {
					return ""
				}
				return option(other, otherValue)
			})
			suspects = append(suspects, suspect{name: say.Sprintf("%s=%s in the test's %s", name, value, say.Own(variable)), without: without})
		}
		return ""
	})
	slices.SortFunc(suspects, func(a, b suspect) int { return cmp.Compare(a.name.String(), b.name.String()) })
	return suspects
}

func (p *proof) inLackOfOptions(a attempt) []suspect {
	a.start.env = plainStart(p.w).env
	return []suspect{{name: say.Plain("the test's environment, which has lost the cell's options"), without: a}}
}

// changed is an attempt on a specimen that differs in one thing.
func changed(a attempt, name say.Text, change func(s *specimen)) suspect {
	a.specimen = new(*a.specimen)
	change(a.specimen)
	return suspect{name, a, true}
}

func (p *proof) inRecipe(a attempt) (suspects []suspect) {
	r := a.recipes[0]
	for i, flag := range r.flags {
		less := r
		less.flags = slices.Delete(slices.Clone(r.flags), i, i+1)
		// Fortification needs both its macro and optimisation, and only the macro is to blame.
		if !flag.Is("-O") && !slices.Contains(flags(p.w, facts.C), flag.Words[0]) {
			name := say.Sprintf("the flag %s of %s", strings.Join(flag.Words, " "), r.source)
			suspects = append(suspects, changed(a, name, func(s *specimen) {
				s.recipes, s.without = []recipe{less}, flag.Words
			}))
		}
	}
	return suspects
}

func inCode(a attempt) []suspect {
	if !a.whole {
		return nil
	}
	name := say.Plain("the program's own code")
	if a.replaced != nil {
		name = say.Sprintf("that the program has its own %s", strings.Join(a.replaced, ", "))
	}
	return []suspect{changed(a, name, func(s *specimen) { s.whole = false })}
}

func (p *proof) inLink(a attempt) (suspects []suspect) {
	for _, option := range a.link.Arguments() {
		if shapesProgram(p.w, option) || option.Is("-l") || isLibrary(option.File) {
			name := say.Sprintf("%s on its link line", strings.Join(option.Words, " "))
			suspects = append(suspects, changed(a, name, func(s *specimen) { s.without = option.Words }))
		}
	}
	return suspects
}
