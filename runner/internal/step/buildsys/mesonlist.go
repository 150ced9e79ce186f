package buildsys

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/say"
)

// mesonTest has the name that selects it, and the title that Meson prints, which adds its suites.
type mesonTest struct{ name, title string }

// suite is the first of the test's suites, as --suite takes it. Titles are "project:a+b / name", and "a+b - project:name" in later versions.
func (t mesonTest) suite() string {
	prefix := strings.TrimSuffix(t.title, t.name)
	if suites, project, later := strings.Cut(prefix, " - "); later {
		prefix = project + suites
	}
	first, _, _ := strings.Cut(strings.TrimRight(prefix, " /:"), "+")
	return first
}

// nameInTitle takes away the project and the suites that Meson puts in front of a test's name.
func nameInTitle(title string, isName func(string) bool) (name string, found bool) {
	for i := range title {
		if (i == 0 || title[i-1] == ':' || strings.HasSuffix(title[:i], " / ")) && isName(title[i:]) {
			return title[i:], true
		}
	}
	return "", false
}

// mesonEntry is a test as the build defines it.
type mesonEntry struct {
	Name, Workdir string
	Cmd           []string
}

func (m meson) defined() (tests []mesonEntry, err error) {
	data, err := os.ReadFile(m.w.Build.Path("meson-info", "intro-tests.json"))
	if err = errors.Join(err, json.Unmarshal(data, &tests)); err != nil {
		return nil, say.Errorf("reading Meson's list of tests: %w", err)
	}
	return tests, nil
}

// titlesFile holds what `meson test --list` printed, after a line with a key. Asking takes as long as a test run.
const titlesFile = "meson-titles.txt"

func (m meson) titlesKey(command proc.Command) string {
	return fmt.Sprintf("%q %d", command.Args, disk.Modified(m.w.Build.Path("meson-info", "intro-tests.json")).UnixNano())
}

func (m meson) keepTitles(command proc.Command, titles []string) error {
	return m.w.Keep.WriteFile(titlesFile, []byte(m.titlesKey(command)+"\n"+strings.Join(titles, "\n")))
}

// keepTitlesOfAll takes the list from a run in which every test has had its turn.
func (m meson) keepTitlesOfAll(r *testRun, command proc.Command) error {
	var titles []string
	for _, c := range r.log.All() {
		titles = append(titles, c.Name)
	}
	if defined, _ := m.defined(); len(defined) != len(setOf(titles)) { // Meson has reported it
		return nil
	}
	return m.keepTitles(command, titles)
}

func (m meson) titles(ctx context.Context, command proc.Command) (titles []string, err error) {
	kept, _ := os.ReadFile(m.w.Keep.Path(titlesFile)) // there is none before the first run
	if text, fresh := strings.CutPrefix(string(kept), m.titlesKey(command)+"\n"); fresh && m.w.MayReuse() {
		return strings.Split(text, "\n"), nil
	}
	list := command
	list.Args = append(slices.Clone(command.Args), "--list", "--no-rebuild")
	if err := m.query(ctx, list, func(title string) { titles = append(titles, title) }); err != nil {
		return nil, err
	}
	return titles, m.keepTitles(command, titles)
}

func (m meson) list(ctx context.Context, command proc.Command) ([]mesonTest, error) {
	defined, err := m.defined()
	if err != nil {
		return nil, err
	}
	names := map[string]bool{}
	for _, test := range defined {
		names[test.Name] = true
	}
	var tests []mesonTest
	titles, err := m.titles(ctx, command)
	for _, title := range titles {
		if name, found := nameInTitle(title, func(name string) bool { return names[name] }); found {
			tests = append(tests, mesonTest{name, title})
		}
	}
	return tests, err
}
