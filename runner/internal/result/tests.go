package result

// Tests counts a cell's tests. A flaky test is counted as flaky alone.
type Tests struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
	Flaky   int `json:"flaky"`
	// Unknown says that a test step ran whose tests cannot be counted.
	Unknown bool `json:"unknown,omitempty"`
	// BuildOnly says that no test step ran.
	BuildOnly bool `json:"buildOnly,omitempty"`
	// EmptyShard says that a test step left all of its tests to other shards.
	EmptyShard bool          `json:"emptyShard,omitempty"`
	Failures   []TestFailure `json:"failures,omitempty"`
	FlakyNames []string      `json:"flakyNames,omitempty"`
}

// Add counts another cell's tests too.
func (t *Tests) Add(more Tests) {
	t.Passed += more.Passed
	t.Failed += more.Failed
	t.Skipped += more.Skipped
	t.Flaky += more.Flaky
	t.Unknown = t.Unknown || more.Unknown
	t.BuildOnly = t.BuildOnly && more.BuildOnly
	t.Failures = append(t.Failures, more.Failures...)
	t.FlakyNames = append(t.FlakyNames, more.FlakyNames...)
}

// TestFailure is a failed test, with its place where the output gives one.
type TestFailure struct {
	Name    string `json:"name"`
	Message string `json:"message,omitempty"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	// Report is the checker's report or the stack that explains the failure.
	Report string `json:"report,omitempty"`
	// Again is the command that runs this test alone, where one can.
	Again string `json:"again,omitempty"`
}
