package habits

import (
	"fmt"
	"strings"
)

// system writes a project's build files.
type system struct {
	name  string
	write func(p *project) map[string]string
}

var systems = []system{{"cmake", cmake}, {"meson", meson}, {"make", makefile}, {"autotools", automake}}

// flags makes a library as every system makes a program, so that all of them link it alike.
func (t target) flags() (cflags, ldflags string) {
	if strings.HasSuffix(t.name, ".so") {
		return t.cflags + " -fPIC", t.ldflags + " -shared -pthread"
	}
	if t.needs != "" {
		return t.cflags, t.ldflags + " -Wl,-rpath,."
	}
	return t.cflags, t.ldflags
}

func (t target) id() string { return strings.ReplaceAll(t.name, ".", "_") }

func cmake(p *project) map[string]string {
	text := "cmake_minimum_required(VERSION 3.21)\nproject(p C)\nenable_testing()\n"
	if p.files["shape.cc"] != "" {
		text += "enable_language(CXX)\n"
	}
	for _, t := range p.targets {
		cflags, ldflags := t.flags()
		text += fmt.Sprintf("add_executable(%s %s)\nset_target_properties(%[1]s PROPERTIES OUTPUT_NAME %[3]s COMPILE_FLAGS %[4]q LINK_FLAGS %[5]q)\n",
			t.id(), t.sources, t.name, cflags, ldflags)
		if t.needs != "" {
			text += fmt.Sprintf("add_dependencies(%s %s)\ntarget_link_libraries(%[1]s ${CMAKE_BINARY_DIR}/%[3]s)\n", t.id(), target{name: t.needs}.id(), t.needs)
		}
	}
	text += fmt.Sprintf("add_test(NAME t COMMAND %s)\nset_tests_properties(t PROPERTIES ENVIRONMENT %q)\n", p.test, p.env)
	return map[string]string{"CMakeLists.txt": strings.ReplaceAll(text, "@SOURCE@", "${CMAKE_SOURCE_DIR}")}
}

func meson(p *project) map[string]string {
	list := func(words string) string {
		return strings.ReplaceAll("('"+words+"').split()", "@SOURCE@", "' + meson.project_source_root() + '")
	}
	text := "project('p', 'c')\n"
	if p.files["shape.cc"] != "" {
		text += "add_languages('cpp', native: false)\n"
	}
	for _, t := range p.targets {
		cflags, ldflags := t.flags()
		needs := ""
		if t.needs != "" {
			ldflags, needs = ldflags+" ./"+t.needs, target{name: t.needs}.id()
		}
		text += fmt.Sprintf("%s = executable('%s', %s, c_args: %s, cpp_args: %[4]s, link_args: %[5]s, link_depends: [%[6]s])\n",
			t.id(), t.name, list(t.sources), list(cflags), list(ldflags), needs)
	}
	text += fmt.Sprintf("test('t', find_program('env'), args: %s, env: %s, depends: %s, workdir: meson.project_build_root())\n",
		list(p.test), list(p.env), p.last().id())
	return map[string]string{"meson.build": text}
}

// makefile compiles and links in one go.
func makefile(p *project) map[string]string {
	var all, rules string
	for _, t := range p.targets {
		cflags, ldflags := t.flags()
		compiler := "$(CC)"
		if strings.HasSuffix(t.sources, ".cc") {
			compiler = "$(CXX)"
		}
		all += " " + t.name
		rules += fmt.Sprintf("%s: %s %s\n\t%s %s $^ %s -o $@\n", t.name, t.sources, t.needs, compiler, cflags, ldflags)
	}
	text := fmt.Sprintf("all:%s\n%scheck: all\n\t%s %s\n", all, rules, p.env, p.test)
	return map[string]string{"Makefile": strings.ReplaceAll(text, "@SOURCE@", "$(CURDIR)")}
}

func automake(p *project) map[string]string {
	text, compilers := "noinst_PROGRAMS =\nTESTS = check.sh\n", "AC_PROG_CC\n"
	if p.files["shape.cc"] != "" {
		compilers += "AC_PROG_CXX\n"
	}
	for _, t := range p.targets {
		cflags, ldflags := t.flags()
		text += fmt.Sprintf("noinst_PROGRAMS += %s\n%[2]s_SOURCES = %[3]s\n%[2]s_CPPFLAGS = %[4]s\n%[2]s_LDFLAGS = %[5]s\n%[2]s_LDADD = %[6]s\n",
			t.name, t.id(), t.sources, cflags, ldflags, t.needs)
	}
	return map[string]string{
		"configure.ac": "AC_INIT([p],[1])\nAM_INIT_AUTOMAKE([foreign subdir-objects])\n" + compilers + "AC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n",
		"Makefile.am":  strings.ReplaceAll(text, "@SOURCE@", "$(abs_srcdir)"),
		"check.sh":     "#!/bin/sh\n" + p.env + " " + strings.ReplaceAll(p.test, "@SOURCE@", "$srcdir") + "\n",
	}
}
