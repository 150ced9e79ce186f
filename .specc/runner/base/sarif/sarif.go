// Package sarif is the part of SARIF 2.1.0 that GitHub's code scanning reads.
package sarif

import (
	"net/url"
	"slices"
)

// Log is a whole file.
type Log struct {
	Schema  string `json:"$schema"`
	Runs    []*Run `json:"runs"`
	Version string `json:"version"`
}

// Run is what specc found at one go.
type Run struct {
	Automation Automation `json:"automationDetails,omitzero"`
	ColumnKind string     `json:"columnKind,omitempty"`
	Results    []Result   `json:"results"`
	Tool       struct {
		Driver struct {
			Name  string `json:"name"`
			Rules []Rule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
}

// Automation holds a category, up to its last slash. An upload closes only the alerts of its own.
type Automation struct {
	ID string `json:"id"`
}

// Rule is a kind of result. Code scanning requires all three texts.
type Rule struct {
	Full  Message `json:"fullDescription"`
	Help  Message `json:"help"`
	ID    string  `json:"id"`
	Short Message `json:"shortDescription"`
}

// Message must not be empty.
type Message struct {
	Text string `json:"text"`
}

// Result is one alert.
type Result struct {
	Level       string            `json:"level"`
	Locations   []Location        `json:"locations,omitempty"`
	Message     Message           `json:"message"`
	Occurrences int               `json:"occurrenceCount,omitempty"`
	Properties  map[string]string `json:"properties,omitempty"`
	Related     []Location        `json:"relatedLocations,omitempty"`
	RuleID      string            `json:"ruleId"`
	RuleIndex   *int              `json:"ruleIndex,omitempty"`
}

// Location is a place in the repository. A related one has an id and a message.
type Location struct {
	ID       int     `json:"id,omitempty"`
	Message  Message `json:"message,omitzero"`
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region Region `json:"region"`
	} `json:"physicalLocation"`
}

// Region counts from 1. EndColumn is the one after the last.
type Region struct {
	EndColumn   int `json:"endColumn,omitempty"`
	EndLine     int `json:"endLine,omitempty"`
	StartColumn int `json:"startColumn,omitempty"`
	StartLine   int `json:"startLine"`
}

// New returns a log and its only run, whose lists are empty, and not absent.
func New() (*Log, *Run) {
	run := &Run{Results: []Result{}}
	run.Tool.Driver.Name, run.Tool.Driver.Rules = "specc", []Rule{}
	return &Log{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []*Run{run}}, run
}

// Declare lists a rule unless its id is there already, and returns its index.
func (r *Run) Declare(rule Rule) int {
	rules := &r.Tool.Driver.Rules
	if index := slices.IndexFunc(*rules, func(other Rule) bool { return other.ID == rule.ID }); index >= 0 {
		return index
	}
	*rules = append(*rules, rule)
	return len(*rules) - 1
}

// At is a region of a file, whose path is from the repository's root.
func At(file string, region Region) (at Location) {
	at.Physical.Artifact.URI, at.Physical.Region = (&url.URL{Path: file}).String(), region
	return at
}
