package explain

import (
	"example.com/specc/internal/model/typed"
	"example.com/specc/runner/plan"
)

// Builds follows the build and test steps of a job in order, since a cell
// configures once, and a test step builds unless an earlier step has.
type Builds struct {
	projects          []*project
	configured, built Frequency
}

// Call is how a step comes to its build system.
type Call struct {
	// Driven is how often the step has no script in the system's place.
	Driven Frequency
	// Unsure says that later steps may run although this one has not done its work.
	Unsure bool
}

// command is a line for a shell, and how often a step starts it.
type command struct {
	often Frequency
	text  string
}

// NewBuilds starts a job.
func NewBuilds(written typed.Project, cells []plan.Cell) *Builds {
	return &Builds{projects: projects(written, cells)}
}

// Build shows the commands of a build step, and reports whether it may start any.
func (b *Builds) Build(call Call, step plan.Build) (lines []string, builds bool) {
	lines = b.show(call, func(p *project, s system) []command { return b.building(p, s, Always, step) })
	b.configured, b.built = max(b.configured, min(call.Driven, call.done())), max(b.built, call.done())
	return lines, call.Driven != Never
}

// Test shows the commands of a test step, and reports whether it may build first.
func (b *Builds) Test(call Call, step plan.Test) (lines []string, builds bool) {
	first := b.built.not()
	lines = b.show(call, func(p *project, s system) []command {
		return append(b.building(p, s, first, plan.Build{}), s.test(p, step)...)
	})
	done := min(call.Driven, call.done())
	b.configured, b.built = max(b.configured, min(first, done)), max(b.built, done)
	return lines, min(first, call.Driven) != Never
}

func (c Call) done() Frequency { return max(Sometimes, whether(!c.Unsure)) }

func (b *Builds) building(p *project, s system, often Frequency, step plan.Build) (commands []command) {
	if s.configure != nil {
		commands = limited(b.configured.not(), s.configure(p))
	}
	return limited(often, append(commands, s.build(p, strs(step.Targets), strs(step.Args))...))
}

func limited(often Frequency, commands []command) []command {
	for i := range commands {
		commands[i].often = min(often, commands[i].often)
	}
	return commands
}

func (b *Builds) show(call Call, commands func(*project, system) []command) (lines []string) {
	if call.Driven == Never {
		return nil
	}
	for _, p := range b.projects {
		s, known := systems[p.Name]
		if !known {
			continue // the schema has refused it
		}
		if len(b.projects) > 1 {
			lines = append(lines, "with "+p.title()+":")
		}
		for _, c := range limited(call.Driven, commands(p, s)) {
			if c.often != Never {
				lines = append(lines, "$ "+c.often.show(c.text))
			}
		}
	}
	return lines
}
