package runner

import "embed"

// Source is the runner's own source, tests included, for specc to copy from.
// This file is not copied.
//
//go:embed *.go plan expr stamp cmd internal
var Source embed.FS
