// Package catalog reads schemas/catalog.cue, which documents each field.
package catalog

import (
	"cmp"
	"encoding/json"
	"path"
	"regexp"
	"strings"
	"sync"

	"example.com/specc/runner/plan"
	"example.com/specc/schemas"
)

// Catalog is what specc knows about toolchains and targets. Package facts has the sections that the runner needs too.
type Catalog struct {
	DefaultTarget     string
	DefaultToolchains map[string]string
	Toolchains        map[string]json.RawMessage
	Hosted            []Hosted
	HostedExamples    []string
	OtherNames        map[string]map[string]string
	OSWords           map[string]string
	ArchWords         map[string]string
	X86Words          []string
	Targets           map[string]map[string]string
	Processors        map[string]Processor
	BenchFormats      map[string]BenchFormat
	Images            []Image
	GPUOptions        map[string][]string
}

// Toolchain is a built-in toolchain.
type Toolchain struct {
	plan.Toolchain
	OS        []string
	Makes     Platform
	Versioned json.RawMessage
}

// Platform is a GOOS and a GOARCH.
type Platform struct{ OS, Arch string }

// Hosted is a form of GitHub's own runner labels.
type Hosted struct{ Match, OS, Arch string }

// Processor is an architecture's name in each tool.
type Processor struct {
	Name, GNU, GoArch, Rust string
	BigEndian               bool
}

// BenchFormat is what a benchmark's format can give.
type BenchFormat struct {
	Metrics, Units []string
	Others         string
	NotOn          map[string][]string
}

// Image is what a container image's name tells.
type Image struct {
	Match, Manager string
	Musl, OldLibc  bool
}

// Get returns the catalog.
var Get = sync.OnceValue(func() *Catalog {
	var c Catalog
	decode(schemas.Catalog(), &c)
	return &c
})

// Toolchain finds a built-in toolchain, with or without a version.
func (c *Catalog) Toolchain(name string) (Toolchain, bool) {
	// A matrix asks again for each of its combinations.
	if found, ok := toolchains.Load(name); ok {
		return found.(Toolchain), true
	}
	found, ok := c.decodeToolchain(name)
	if ok {
		toolchains.Store(name, found)
	}
	return found, ok
}

var toolchains sync.Map

func (c *Catalog) decodeToolchain(name string) (Toolchain, bool) {
	var found Toolchain
	if entry, ok := c.Toolchains[name]; ok {
		decode(entry, &found)
		return found, true
	}
	base, version, _ := strings.Cut(name, "-")
	entry, ok := c.Toolchains[base]
	if !ok {
		return found, false
	}
	decode(entry, &found)
	if found.Versioned == nil {
		return found, false
	}
	var form struct{ Match string }
	decode(found.Versioned, &form)
	if !matches(form.Match, version) {
		return found, false
	}
	found.Install = plan.Packages{}
	major, _, _ := strings.Cut(version, ".")
	decode([]byte(strings.NewReplacer("{version}", version, "{major}", major).Replace(string(found.Versioned))), &found)
	return found, true
}

// HostedLabel recognises one of GitHub's own runner labels.
func (c *Catalog) HostedLabel(label string) (Hosted, bool) {
	for _, form := range c.Hosted {
		if matches(form.Match, strings.ToLower(label)) {
			return form, true
		}
	}
	return Hosted{}, false
}

// Image tells what is known of a container image.
func (c *Catalog) Image(reference string) (known Image) {
	name, _, _ := strings.Cut(strings.ToLower(reference), "@")
	for _, form := range c.Images {
		if matches(form.Match, path.Base(name)) {
			known = Image{Manager: cmp.Or(known.Manager, form.Manager), Musl: known.Musl || form.Musl, OldLibc: known.OldLibc || form.OldLibc}
		}
	}
	return known
}

var patterns sync.Map

func matches(pattern, text string) bool {
	compiled, ok := patterns.Load(pattern)
	if !ok {
		compiled, _ = patterns.LoadOrStore(pattern, regexp.MustCompile("^(?:"+pattern+")$"))
	}
	return compiled.(*regexp.Regexp).MatchString(text)
}

// decode reads JSON that is part of specc itself, so a failure is a bug.
func decode(data []byte, into any) {
	if err := json.Unmarshal(data, into); err != nil {
		panic(err)
	}
}
