package buildfiles

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"example.com/specc/internal/base/cmakepresets"
)

// Advice is how to get a project's tests. It has presets or settings, or is empty.
type Advice struct {
	Preset, TestPreset string
	Settings           []Setting
}

// Advise is for a project without a preset, on a system as runtime.GOOS names it.
//
// A preset wins over options when it does nothing that a cell does itself or
// may lack the tools for, since it may also set what the tests need.
func (p Project) Advise(goos string) Advice {
	r := p.reader()
	settings := r.testSettings()
	if p.System != "cmake" {
		return Advice{Settings: settings}
	}
	presets, err := cmakepresets.Read(p.Files, p.Dir, cmakepresets.Place{OS: goos, Shared: true})
	if err != nil {
		return Advice{Settings: settings}
	}
	first := r.survey(nil)
	offers := r.offers(presets, first)
	if len(offers) == 0 {
		return Advice{Settings: settings}
	}
	best := slices.MinFunc(offers, func(a, b offer) int {
		return cmp.Or(cmp.Compare(a.risk, b.risk), cmp.Compare(b.useOfTestPreset, a.useOfTestPreset), cmp.Compare(a.size, b.size))
	})
	if best.risk > 0 && (settings != nil || first.tests > 0) {
		return Advice{Settings: settings}
	}
	return best.Advice
}

type offer struct {
	Advice
	risk, useOfTestPreset, size int
}

// offers lists the presets that turn tests on, or whose test preset says how to run those that are.
func (r *reader) offers(presets *cmakepresets.Presets, first *survey) (offers []offer) {
	for _, preset := range presets.Configures() {
		var settings []Setting
		for name, value := range preset.Variables {
			settings = append(settings, Setting{Name: name, Value: value})
		}
		for name, value := range preset.Environment {
			settings = append(settings, Setting{Name: "ENV{" + name + "}", Value: value})
		}
		if r.steps > 2*stepsInAll || !suits(preset, first) {
			continue
		}
		o := offer{Advice: Advice{Preset: preset.Name}, size: len(settings)}
		for _, test := range presets.Tests() {
			if test.Configure == preset.Name && isWord(test.Name) && test.Matters() && !first.mentions(test.Name+" "+test.Filter.Include.Name+" "+test.Filter.Include.Label, isShunned) &&
				(o.TestPreset == "" || test.Name == preset.Name) && (test.Name == preset.Name || test.Filter.Include == cmakepresets.Include{}) {
				o.TestPreset, o.useOfTestPreset = test.Name, 1
			}
		}
		// Beside tests that are on, more of them are the slow or special ones.
		after := r.survey(settings)
		if after.tests == 0 || first.sure > 0 && o.TestPreset == "" || after.weight <= first.weight && o.TestPreset == "" {
			continue
		}
		if kind := preset.Variables["CMAKE_BUILD_TYPE"]; kind != "" && kind != "Debug" {
			o.risk++
		}
		// Version 7 needs CMake 3.27, which Debian 12 and Ubuntu 22.04 lack.
		if presets.Version > 6 || slices.ContainsFunc(slices.Collect(maps.Keys(preset.Variables)), changesTools) {
			o.risk++
		}
		offers = append(offers, o)
	}
	return offers
}

// suits refuses a preset that is for another machine, or turns on what is left alone.
func suits(preset cmakepresets.Configure, s *survey) bool {
	if !isWord(preset.Name) || s.mentions(preset.Name, isShunned) || preset.Variables["CMAKE_TOOLCHAIN_FILE"] != "" ||
		preset.Generator != "" && preset.Generator != "Unix Makefiles" && !strings.HasPrefix(preset.Generator, "Ninja") {
		return false
	}
	for name, value := range preset.Variables {
		if s.mentions(name, isShunned) && (option{name: name, on: isOn(value)}).withholds() == no || strings.Contains(value, "-fsanitize") || strings.Contains(value, "--coverage") {
			return false
		}
	}
	return true
}

// changesTools holds for a variable that may break the build with the cell's compiler.
func changesTools(name string) bool {
	words := wordsOf(name)
	if at(words, 0) != "cmake" {
		return anyAmong(words, "warnings pedantic flags")
	}
	return !among(words[len(words)-1], "type commands standard required extensions compiler prefix diagnostics directory")
}
