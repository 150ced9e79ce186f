package scaffold

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"

	"example.com/specc/internal/base/buildfiles"
)

// Job is a project, with what its build files say about testing it.
type Job struct {
	Project
	advice    buildfiles.Advice
	compilers []buildfiles.FixedCompiler
	// ownType is the project's default build type, if that is optimised and the cells are not.
	ownType  string
	hasTests bool
	// passedOver is the system that was found first.
	passedOver string
}

// Jobs reads the build files of each project. Unless the user has chosen the
// system, one that has no tests gives way to another in its folder that has.
func Jobs(repo fs.FS, projects []Project, machine Machine, chosen bool) (jobs []Job) {
	for _, project := range projects {
		job := readJob(repo, project, machine)
		entries, _ := fs.ReadDir(repo, project.Dir) // what cannot be read cannot be built
		for _, system := range []string{"meson", "autotools", "make"} {
			if chosen || job.hasTests || !slices.Contains([]string{"cmake", "meson"}, job.System) || system == job.System || systemOf(repo, project.Dir, entries, system) == "" {
				continue
			}
			if other := readJob(repo, Project{system, project.Dir}, machine); other.hasTests {
				other.passedOver = job.System
				job = other
			}
		}
		jobs = append(jobs, job)
	}
	return jobs
}

var (
	testGoal      = regexp.MustCompile(`(?m)^(check|tests?)[ \t]*:([^=]|$)`)
	automakeTests = regexp.MustCompile(`(?m)^[ \t]*(TESTS[ \t]*\+?=|SUBDIRS.*\btests?\b)`)
)

func readJob(repo fs.FS, project Project, machine Machine) Job {
	files := buildfiles.Project{Files: repo, System: project.System, Dir: project.Dir, Defines: map[string]string{}}
	switch project.System {
	case "make":
		makefile, _ := files.Makefile()
		return Job{Project: project, hasTests: testGoal.MatchString(makefile), compilers: files.FixedCompilers()}
	case "autotools":
		rules, _ := fs.ReadFile(repo, path.Join(project.Dir, "Makefile.am")) // then it has no tests
		return Job{Project: project, hasTests: automakeTests.Match(bytes.TrimPrefix(rules, []byte("\uFEFF")))}
	}
	job := Job{Project: project, advice: files.Advise(machine.OS), hasTests: true}
	for _, setting := range job.advice.Settings {
		files.Defines[setting.Name] = setting.Value
	}
	// A preset may have a type of its own, so the run says it then.
	if job.advice.Preset == "" {
		job.ownType, job.hasTests = files.OptimisedDefault(), job.advice.Settings != nil || files.HasTests()
	}
	return job
}

// Choices says what was chosen for the user, a line each.
func (j Job) Choices() (lines []string) {
	if j.passedOver != "" {
		lines = append(lines, fmt.Sprintf("no test was seen in its %s files, so those are not used", j.passedOver))
	}
	for _, setting := range j.advice.Settings {
		lines = append(lines, fmt.Sprintf("its tests need %s=%s (%s:%d)", setting.Name, setting.Value, setting.File, setting.Line))
	}
	for _, fixed := range j.compilers {
		lines = append(lines, fmt.Sprintf("it sets %s to %s (%s:%d), so the spec hands it each cell's compiler", fixed.Name, fixed.Program, fixed.File, fixed.Line))
	}
	if j.advice.TestPreset != "" {
		lines = append(lines, fmt.Sprintf("its tests run by the test preset %s, in a build of the preset %s", j.advice.TestPreset, j.advice.Preset))
	} else if j.advice.Preset != "" {
		lines = append(lines, "its tests need the preset "+j.advice.Preset)
	}
	if j.ownType != "" {
		lines = append(lines, fmt.Sprintf("its own default is an optimised build, and the cells are debug builds; for that, put `type: %s` into `project`", j.ownType))
	}
	return lines
}
