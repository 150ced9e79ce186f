// Package drift compares the files that a repository has with those that its
// specs generate, and explains the differences by their meaning. It does no I/O
// but printing. `generate` acts on the same comparison that `drift` reports.
package drift

import (
	"fmt"
	"slices"

	"example.com/specc/internal/base/driftkind"
	"example.com/specc/internal/model/version"
	"example.com/specc/internal/syntax/diag"
	"example.com/specc/runner/stamp"
)

// The commands that mend drift.
const (
	fixGenerate = "specc generate"
	fixForce    = "specc generate --force"
	fixAdopt    = "specc pin --adopt"
)

// Drift is one cause of difference in one file.
type Drift struct {
	Repo    string         `json:"repo"`
	File    string         `json:"file"`
	Kind    driftkind.Kind `json:"kind"`
	Details []string       `json:"details"`
	// Advice says what to do before Fix, or in its place.
	Advice string `json:"advice,omitempty"`
	// Fix is the command that mends it, where there is one.
	Fix string `json:"fix,omitempty"`
	// Diff is a unified diff from the file to what it should be, on request.
	Diff string `json:"diff,omitempty"`
	// Guarded says that mending it would destroy something that exists nowhere else.
	Guarded bool `json:"-"`
}

// Fails reports whether any drift is more than a change of pins.
func Fails(list []Drift) bool {
	return slices.ContainsFunc(list, func(d Drift) bool { return d.Kind.Fails() })
}

// Invalid reports specs that generate nothing: whatever the repository has is not what they say.
func Invalid(faults diag.List, have stamp.Files) []Drift {
	var list []Drift
	for _, fault := range faults.Sorted() {
		if fault.Severity != diag.Error {
			continue
		}
		file := fault.Pos.File
		if file == "" {
			file = stamp.SpecDir
		}
		if len(list) == 0 || list[len(list)-1].File != file {
			list = append(list, Drift{File: file, Kind: driftkind.Stale, Advice: invalidAdvice(have), Fix: fixGenerate})
		}
		last := &list[len(list)-1]
		last.Details = append(last.Details, fmt.Sprintf("line %d: %s [%s]", fault.Pos.Line, fault.Message, fault.Code))
	}
	for i := range list {
		list[i].Details = shorten(list[i].Details)
	}
	return list
}

// invalidAdvice allows for a spec that is right, and too new for this specc.
func invalidAdvice(have stamp.Files) string {
	for _, file := range have.Paths() {
		if s, _, _ := stamp.Cut(file, have[file]); isNewer(s) {
			return fmt.Sprintf("the generated files come from specc %s, and this is %s; install the newer one", s.Version, version.Release)
		}
	}
	return "it does not compile; mend it"
}

func isNewer(s stamp.Stamp) bool { return s.Format > stamp.Format || version.Newer(s.Version) }

const maxDetails = 20

func shorten(details []string) []string {
	if len(details) <= maxDetails+1 {
		return details
	}
	return append(details[:maxDetails:maxDetails], fmt.Sprintf("and %d more", len(details)-maxDetails))
}
