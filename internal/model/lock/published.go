package lock

// What `specc publish` pushes is tagged with one of these, and then the release.
const (
	RunnerTag = "runner-v"
	ToolTag   = "specc-v"
)

// ToolMark ends the key of a published specc. The runner's key is the same OWNER/NAME without it.
const ToolMark = ":specc"
