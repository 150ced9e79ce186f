package result

import "strings"

// Finding is all the reports of one kind at one place.
type Finding struct {
	Tool     string `json:"tool"`
	Kind     string `json:"kind"`
	File     string `json:"file"`
	Line     int    `json:"line"`
	Count    int    `json:"count"`
	Function string `json:"function,omitempty"`
	Message  string `json:"message,omitempty"`
	// Report is the tool's own text for the first occurrence, cut to a few kilobytes.
	Report string `json:"report,omitempty"`
	// Tests names the first few tests in which it occurred, where that can be told.
	Tests []string `json:"tests,omitempty"`
	// Again is the command that runs the first of those alone.
	Again string `json:"again,omitempty"`
}

// InTests is the words that name the finding's tests, if it has any.
func (f Finding) InTests() []string {
	const most = 3
	switch {
	case len(f.Tests) == 0:
		return nil
	case len(f.Tests) == 1:
		return []string{"in the test " + f.Tests[0]}
	case len(f.Tests) > most:
		return []string{"in the tests " + strings.Join(f.Tests[:most], ", ") + " and more"}
	}
	return []string{"in the tests " + strings.Join(f.Tests, ", ")}
}
