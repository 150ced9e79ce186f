package facts

import "slices"

// Kind is how a sanitizer reaches a program.
type Kind string

// The kinds of sanitizer.
const (
	Runtime     Kind = "runtime"
	Hardening   Kind = "hardening"
	Checker     Kind = "checker"
	Interpreter Kind = "interpreter"
	GPUTool     Kind = "gpu"
)

// Sanitizer is a value of the sanitizer axis.
type Sanitizer struct {
	Name         string
	Kind         Kind
	Aliases      []string
	Joins        []string
	Implies      []string
	Compilers    map[string]Support
	Options      map[string]string
	OptionsOn    map[string]map[string]string
	Emulated     []string
	Suppressions string

	Check       string
	Parts       []string
	Optimize    string
	ProbeFlags  []string
	Plants      map[string]string
	BlindedBy   []string
	Unfortified bool
	Preload     map[Family]string
	Evidence    Evidence
	Reports     Reports
	Recovery    Recovery

	Program   string
	Arguments []string
	GPU       string
}

// Support is how one compiler provides a sanitizer.
type Support struct {
	Flags       []string
	Platforms   []string
	Nightly     bool
	Family      string
	Cgo         bool
	Variable    string
	RebuildsStd bool
	PlainStd    *struct{ Options, Loss string }
}

// Evidence is what a sanitizer leaves in objects and programs.
type Evidence struct {
	Symbols, Code    []string
	Prefix           string
	Sparse, LinkOnly bool
}

// Reports is how a runtime is told to write its reports, and how they read.
type Reports struct {
	Variable                 string
	Banner, ShortBanner      string
	KindInSummary            bool
	LogOptions, BuildOptions string
	Defaults                 string
}

// Recovery is how a checker lets a program go on after a report.
type Recovery struct {
	Compiled  bool
	Options   string
	Status    int
	Arguments []string
}

// Sanitizers lists the sanitizers, in the catalog's order.
func Sanitizers() []Sanitizer { return catalog().Sanitizers }

// SanitizersWhere lists the sanitizers that pass a test, in the catalog's order.
func SanitizersWhere(test func(Sanitizer) bool) []Sanitizer {
	var passed []Sanitizer
	for _, sanitizer := range Sanitizers() {
		if test(sanitizer) {
			passed = append(passed, sanitizer)
		}
	}
	return passed
}

// AnySanitizer reports whether a sanitizer passes a test, of those whose names are chosen.
func AnySanitizer(chosen func(name string) bool, test func(Sanitizer) bool) bool {
	return slices.ContainsFunc(Sanitizers(), func(s Sanitizer) bool { return chosen(s.Name) && test(s) })
}

// SanitizerNamed finds a sanitizer. An alias or an unknown name gets the zero Sanitizer.
func SanitizerNamed(name string) Sanitizer {
	for _, sanitizer := range Sanitizers() {
		if sanitizer.Name == name {
			return sanitizer
		}
	}
	return Sanitizer{}
}

// GoSanitizer names the sanitizer that a flag of the go command turns on, if any.
func GoSanitizer(flag string) string {
	for _, sanitizer := range Sanitizers() {
		if slices.Contains(sanitizer.For(Go).Flags, flag) {
			return sanitizer.Name
		}
	}
	return ""
}

// Is is a test for a sanitizer of this kind.
func (k Kind) Is(s Sanitizer) bool { return s.Kind == k }

// Compiled reports whether the compiler builds it into programs.
func (s Sanitizer) Compiled() bool { return s.Kind == Runtime || s.Kind == Hardening }

// For is how rustc or go provides it. C has an entry for each family instead.
func (s Sanitizer) For(language Language) Support { return s.Compilers[string(language)] }

// RebuildsStd reports whether it wants Rust's standard library instrumented too.
func (s Sanitizer) RebuildsStd() bool { return s.For(Rust).RebuildsStd }

// Excludes is the one rule for which sanitizers cannot share a build: any two, unless either joins the other.
func (s Sanitizer) Excludes(other Sanitizer) bool {
	return s.Name != other.Name && !slices.Contains(s.Joins, other.Name) && !slices.Contains(other.Joins, s.Name)
}

// Provides reports whether it is the named sanitizer, or contains it.
func (s Sanitizer) Provides(name string) bool {
	return s.Name == name || slices.Contains(s.Implies, name)
}
