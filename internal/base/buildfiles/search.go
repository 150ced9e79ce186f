package buildfiles

import (
	"cmp"
	"slices"
)

// mostTogether is the most options that are tried as one, for tests that need them all.
const mostTogether = 3

// TestSettings finds the fewest settings that turn the project's ordinary tests
// on. There are none if those are on already, or if nothing is found.
func (p Project) TestSettings() []Setting { return p.reader().testSettings() }

// HasTests reports whether any ordinary test is seen, with the settings that the project is given.
func (p Project) HasTests() bool { return p.reader().survey(nil).tests > 0 }

func (r *reader) testSettings() []Setting {
	first := r.survey(nil)
	// The more tests there are already, the less is worth changing.
	worst := neutral
	if first.sure > 0 {
		worst = plain
	} else if first.tests > 0 {
		worst = developer
	}
	for lead := plain; lead <= worst; lead++ {
		for _, strict := range []bool{true, false} {
			for size := 1; size <= mostTogether && (size == 1 || lead < neutral); size++ {
				if best := (&search{reader: r, before: first, lead: lead, strict: strict}).best(size); best != nil {
					return r.withOtherSuites(best)
				}
			}
		}
	}
	return first.byName()
}

// withOtherSuites adds the plain options that bring more tests of the same kind.
func (r *reader) withOtherSuites(chosen *trial) []Setting {
	for {
		more := (&search{reader: r, kept: chosen.settings, before: chosen.survey, strict: true}).best(1)
		if more == nil || more.unwanted > chosen.unwanted {
			return chosen.settings
		}
		chosen = more
	}
}

// byName is for tests that are added in a way that a survey cannot follow.
func (s *survey) byName() []Setting {
	for _, o := range s.options {
		likely := o.withholds() == yes && s.tests == 0 || o.withholds() == maybe && s.sure == 0
		if likely && len(o.others) > 0 && s.rank(o) == plain {
			return []Setting{o.set(o.others[0])}
		}
	}
	return nil
}

func (o option) set(value string) Setting { return Setting{o.name, value, o.file, o.line} }

// search looks for settings that bring more tests than there were before.
type search struct {
	*reader
	kept   []Setting
	before *survey
	// lead is the rank of the first option. The others only help it.
	lead rank
	// strict refuses settings at which the project stops with an error, which a survey may be wrong about.
	strict bool

	found *trial
}

type trial struct {
	*survey
	settings []Setting
	// cost is what speaks against the settings, besides their unwanted targets.
	cost int
}

func (s *search) best(size int) *trial {
	s.extend(trial{survey: s.before, settings: s.kept}, size)
	return s.found
}

func (s *search) extend(from trial, left int) {
	for _, o := range from.options {
		if s.steps > stepsInAll {
			return
		}
		if !s.mayChange(from, o, left) {
			continue
		}
		for _, value := range o.others {
			if from.mentions(value, isShunned) {
				continue
			}
			next := trial{settings: append(slices.Clone(from.settings), o.set(value)), cost: from.cost}
			next.survey = s.survey(next.settings)
			if from.mentions(o.help, isNeed) || anyAmong(wordsOf(o.name+" "+value), "all full everything") {
				next.cost++
			}
			if left > 1 {
				s.extend(next, left-1)
			} else if s.gains(next.survey) && s.isBest(next) && s.needsEach(next.settings) {
				s.found = &next
			}
		}
	}
}

func (s *search) mayChange(from trial, o option, left int) bool {
	if slices.ContainsFunc(from.settings, func(set Setting) bool { return set.Name == o.name }) {
		return false
	}
	switch rank := from.rank(o); {
	case rank == shunned, rank <= developer && o.withholds() == no:
		return false
	case len(from.settings) == len(s.kept):
		return rank == s.lead && (s.before.sure == 0 && s.kept == nil || !from.mentions(o.help, isNeed))
	default:
		return rank <= developer || left == 1 && s.before.tests == 0
	}
}

func (s *search) gains(after *survey) bool {
	if s.strict && after.errors > s.before.errors {
		return false
	}
	// Beside sure tests, to insist on optional ones could only break the build.
	return after.tests > s.before.tests || s.before.sure == 0 && after.weight > s.before.weight
}

func (s *search) isBest(t trial) bool {
	return s.found == nil || cmp.Or(cmp.Compare(t.cost, s.found.cost), cmp.Compare(t.unwanted, s.found.unwanted)) < 0
}

func (s *search) needsEach(settings []Setting) bool {
	for i := len(s.kept); i < len(settings) && len(settings) > len(s.kept)+1; i++ {
		if s.gains(s.survey(slices.Delete(slices.Clone(settings), i, i+1))) {
			return false
		}
	}
	return true
}
