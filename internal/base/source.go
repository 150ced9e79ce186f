// Package base holds what the compiler and the runner share. The packages
// below it import the standard library alone, and are copied with the runner.
package base

import "embed"

// Source is those packages' source, tests included, for specc to copy from.
//
//go:embed *
var Source embed.FS
