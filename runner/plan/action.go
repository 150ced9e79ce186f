package plan

// Action is specc's keys of one step, resolved for one cell.
type Action struct {
	Shell   Text     `json:"shell,omitempty"` // as GitHub's key; empty is the platform's default
	Retry   Retry    `json:"retry,omitzero"`
	Build   *Build   `json:"build,omitempty"`
	Test    *Test    `json:"test,omitempty"`
	Bench   *Bench   `json:"bench,omitempty"`
	Profile *Profile `json:"profile,omitempty"`
}

// Retry is how often a step is tried in all, and the pause between tries.
type Retry struct {
	Attempts Text `json:"attempts,omitempty"`
	Wait     Text `json:"wait,omitempty"`
}

// Build is a build step. With `run`, the script is in the Step.
type Build struct {
	Targets []Text `json:"targets,omitempty"`
	Args    []Text `json:"args,omitempty"`
}

// Test is a test step. With `run`, the script is in the Step.
type Test struct {
	Filter        Text   `json:"filter,omitempty"`
	Exclude       Text   `json:"exclude,omitempty"`
	Labels        []Text `json:"labels,omitempty"`
	ExcludeLabels []Text `json:"excludeLabels,omitempty"`
	Args          []Text `json:"args,omitempty"`
	Suite         Text   `json:"suite,omitempty"`
	Format        Text   `json:"format,omitempty"`
	Preset        Text   `json:"preset,omitempty"`
}

// Baseline is the ref that a step compares with, if any. For the last step
// that is the base that min-patch and max-drop need.
func (c *Cell) Baseline(kind StepKind, index int) Text {
	switch action := c.Actions[index]; {
	case action.Bench != nil:
		return action.Bench.Baseline
	case action.Profile != nil:
		return action.Profile.Baseline
	case kind == StepFinish && c.Coverage != nil && c.Coverage.MinPatch+c.Coverage.MaxDrop != "":
		return "base"
	}
	return ""
}

// BaselineTag is the pattern of the tag that a step compares with, if it has one in place of a ref.
func (a Action) BaselineTag() Text {
	switch {
	case a.Bench != nil:
		return a.Bench.BaselineTag
	case a.Profile != nil:
		return a.Profile.BaselineTag
	}
	return ""
}
