package plan

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// Cell is one combination of a job's matrix.
type Cell struct {
	ID string `json:"id"`
	// Matrix holds strings, booleans, nil, and lists and maps of those.
	Matrix map[string]any `json:"matrix,omitempty"`
	// Row is what specc adds to Matrix in the workflow, such as the machine.
	Row map[string]any `json:"row,omitempty"`
	// NotOn lists the events whose pairwise choice leaves the cell out.
	NotOn []string `json:"notOn,omitempty"`
	Shard Shard    `json:"shard,omitzero"`
	// Platforms is those that the cell may run on. Only the job that chooses among cells is told.
	Platforms []string `json:"platforms,omitempty"`

	Toolchain Toolchain `json:"toolchain,omitzero"`
	Target    Target    `json:"target,omitzero"`
	Sanitize  Sanitize  `json:"sanitize,omitzero"`
	Project   Project   `json:"project,omitzero"`

	Checkout    Text         `json:"checkout,omitempty"` // the repository's folder in the CI workspace
	Env         []Variable   `json:"env,omitempty"`      // of the target and the toolchain
	Path        []Text       `json:"path,omitempty"`
	Packages    Packages     `json:"packages,omitzero"`
	Cache       Cache        `json:"cache,omitzero"`
	Coverage    *Coverage    `json:"coverage,omitempty"`
	Sysctl      []Variable   `json:"sysctl,omitempty"`
	Filesystems []Filesystem `json:"filesystems,omitempty"`
	Artifacts   []Artifact   `json:"artifacts,omitempty"`
	Logs        []Text       `json:"logs,omitempty"`
	// History says that the results of a push to the default branch are kept.
	History bool `json:"history,omitempty"`

	// Actions holds specc's keys of each step, by its index in Job.Steps. Cells may share the map.
	Actions map[int]Action `json:"actions,omitempty"`
}

// Slug names the cell in folders, artifacts and cache keys. The hash keeps
// ids apart that differ only in case or punctuation.
func (c *Cell) Slug() string {
	const longest = 60
	name := strings.NewReplacer("/", "-", "+", "-").Replace(c.ID)
	sum := sha256.Sum256([]byte(c.ID))
	return fmt.Sprintf("%s-%x", name[:min(len(name), longest)], sum[:3])
}

// Shard is the Index-th of Count parts of a cell's tests, from 1. The zero
// Shard is all of them.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// Toolchain is the cell's compilers. An empty field means the machine's default.
type Toolchain struct {
	Name string `json:"name,omitempty"`
	// Family is the C and C++ compiler's: gcc, clang, apple-clang, msvc or clang-cl.
	Family string `json:"family,omitempty"`
	// Version is a prefix, in whole components, of the version that CC must report.
	Version string `json:"version,omitempty"`
	CC      Text   `json:"cc,omitempty"`
	CXX     Text   `json:"cxx,omitempty"`
	CUDA    Text   `json:"cuda,omitempty"` // the CUDA compiler
	HIP     Text   `json:"hip,omitempty"`  // the HIP compiler
	Root    Text   `json:"root,omitempty"`
	Rust    string `json:"rust,omitempty"` // a rustup toolchain, or Installed
	Go      string `json:"go,omitempty"`   // a version, or Installed
	// MSYS2 is the environment that the compilers are part of, such as UCRT64.
	MSYS2 string `json:"msys2,omitempty"`
	// Install is what provides the compilers on a machine that lacks them.
	Install Packages `json:"install,omitzero"`
}

// Installed stands for whichever version of Rust or Go the machine has.
const Installed = "installed"

// Target is the machine that a cell needs.
type Target struct {
	Name      string     `json:"name"`
	OS        string     `json:"os,omitempty"`   // a GOOS; empty when unknown
	Arch      string     `json:"arch,omitempty"` // the machine's GOARCH; empty when any will do
	Container *Container `json:"container,omitempty"`
	Cross     *Cross     `json:"cross,omitempty"`
	GPU       *GPU       `json:"gpu,omitempty"`
	CPU       []string   `json:"cpu,omitempty"`
	NoForks   bool       `json:"noForks,omitempty"`
	// BuildArch is the GOARCH of the programs, where Windows builds them for another than the machine's.
	BuildArch string `json:"buildArch,omitempty"`
}

// Container is what a local run needs to start the cell's container.
type Container struct {
	Image   Text       `json:"image"`
	Options []Text     `json:"options,omitempty"`
	Env     []Variable `json:"env,omitempty"`
	Volumes []Text     `json:"volumes,omitempty"`
}

// Cross describes a build for another architecture or system than the machine's.
// Toolchain.CC is already the cross gcc; clang must be given --target.
type Cross struct {
	Triple     string `json:"triple"`    // as GNU spells it: aarch64-linux-gnu
	Processor  string `json:"processor"` // for CMake and Meson: aarch64
	BigEndian  bool   `json:"bigEndian,omitempty"`
	RustTarget string `json:"rustTarget,omitempty"`
	GoArch     string `json:"goArch,omitempty"`
	Emulator   []Text `json:"emulator,omitempty"`
}

// GPU is the devices that a cell needs.
type GPU struct {
	Vendor string `json:"vendor"` // amd or nvidia
	Arch   string `json:"arch,omitempty"`
	Count  int    `json:"count"`
}

// Sanitize is the cell's checkers.
type Sanitize struct {
	// Tools is empty for the sanitizer "none".
	Tools []Sanitizer `json:"tools,omitempty"`
	// Tuning holds the spec's settings under each sanitizer's name, also for
	// one that is only implied, as lsan is by asan.
	Tuning       map[string]Tuning `json:"tuning,omitempty"`
	Instrument   Text              `json:"instrument,omitempty"`
	Suppressions Text              `json:"suppressions,omitempty"`
	Expect       []Expected        `json:"expect,omitempty"`
	Skip         []Text            `json:"skip,omitempty"` // globs
	// Known is the plan's.
	Known []Known `json:"-"`
}

// Has reports whether the cell runs the named sanitizer.
func (s Sanitize) Has(name string) bool {
	return slices.ContainsFunc(s.Tools, func(tool Sanitizer) bool { return tool.Name == name })
}

// Sanitizer is a checker with the catalog's defaults for the cell's toolchain and target.
type Sanitizer struct {
	Name string `json:"name"` // asan, valgrind, cuda-memcheck
	// Flags are for the C and C++ compiler, RustFlags for rustc, GoFlags for go.
	Flags     []string   `json:"flags,omitempty"`
	RustFlags []string   `json:"rustFlags,omitempty"`
	GoFlags   []string   `json:"goFlags,omitempty"`
	Options   []Variable `json:"options,omitempty"`
}

// Tuning is added to a sanitizer's defaults.
type Tuning struct {
	Flags        []Text     `json:"flags,omitempty"`
	Options      []Variable `json:"options,omitempty"`
	Suppressions Text       `json:"suppressions,omitempty"` // a file
}

// Expected is a report that a test causes on purpose. An empty field matches all.
type Expected struct {
	Kind     Text `json:"kind,omitempty"`
	File     Text `json:"file,omitempty"`
	Function Text `json:"function,omitempty"`
	Program  Text `json:"program,omitempty"`
}

// Project is how the code is built. System is empty in a job without one.
type Project struct {
	System string `json:"system,omitempty"`
	Dir    Text   `json:"dir,omitempty"`
	Preset Text   `json:"preset,omitempty"`
	Type   Text   `json:"type,omitempty"`
	// Optimize asks for an optimised build when neither Type nor Preset decides.
	Optimize bool       `json:"optimize,omitempty"`
	Defines  []Variable `json:"defines,omitempty"`
	Args     []Text     `json:"args,omitempty"`
}

// Packages lists packages by their manager.
type Packages struct {
	Apt    []Text `json:"apt,omitempty"`
	Apk    []Text `json:"apk,omitempty"`
	Dnf    []Text `json:"dnf,omitempty"`
	Pacman []Text `json:"pacman,omitempty"`
	Brew   []Text `json:"brew,omitempty"`
	Choco  []Text `json:"choco,omitempty"`
	Msys2  []Text `json:"msys2,omitempty"`
	Pip    []Text `json:"pip,omitempty"`
}

// Cache is the compiler cache that CI keeps between runs.
type Cache struct {
	Enabled Text   `json:"enabled,omitempty"` // empty means true
	Size    Text   `json:"size,omitempty"`
	Paths   []Text `json:"paths,omitempty"`
}

// Coverage is what is measured, and its gates in percent.
type Coverage struct {
	Enabled   Text   `json:"enabled,omitempty"` // empty means true
	Include   []Text `json:"include,omitempty"`
	Exclude   []Text `json:"exclude,omitempty"`
	Min       Text   `json:"min,omitempty"`
	MinPatch  Text   `json:"minPatch,omitempty"`
	MinBranch Text   `json:"minBranch,omitempty"`
	MaxDrop   Text   `json:"maxDrop,omitempty"`
	Tests     Text   `json:"tests,omitempty"` // empty means true
}

// Filesystem is mounted for the length of a cell.
type Filesystem struct {
	Name string `json:"name"`
	Type Text   `json:"type"`
	Size Text   `json:"size,omitempty"`
}

// Artifact is a set of files that CI uploads.
type Artifact struct {
	Name  string `json:"name"`
	Globs []Text `json:"globs"`
}
