package bundle

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/stamp"
)

// FindGo says how to get Go, if there is none to build with.
func FindGo() error {
	if _, err := exec.LookPath("go"); err != nil {
		return errors.New("there is no `go` on PATH; install Go " + GoVersion + " from https://go.dev/dl")
	}
	return nil
}

// buildEnv overrides whatever in a user's environment or `go env -w` would
// change a binary. Go takes an empty value for an unset one, so none is empty.
var buildEnv = []string{
	"CGO_ENABLED=0", "GO111MODULE=on", "GOWORK=off", "GOFLAGS=-trimpath -buildvcs=false",
	"GOAMD64=v1", "GOARM64=v8.0", "GOFIPS140=off", "GOEXPERIMENT=,",
}

// Build makes a static binary of one program of a module. It builds in a
// temporary folder, so the bytes depend on nothing else but Go's version.
func Build(ctx context.Context, module stamp.Files, program, goos, goarch string, linkFlags ...string) ([]byte, error) {
	if err := FindGo(); err != nil {
		return nil, err
	}
	folder, err := owned.Temporary("specc-build-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = folder.Discard() }()
	for name, content := range module {
		if err := folder.WriteFile(name, content); err != nil {
			return nil, err
		}
	}
	output := folder.Path("program.bin")
	build := exec.CommandContext(ctx, "go", "build", "-ldflags=-s -w "+strings.Join(linkFlags, " "), "-o", output, "./"+program)
	build.Dir = folder.Path()
	build.Env = append(append(build.Environ(), buildEnv...), "GOOS="+goos, "GOARCH="+goarch)
	if log, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("building %s for %s/%s: %w\n%s", program, goos, goarch, err, strings.TrimSpace(string(log)))
	}
	return os.ReadFile(output)
}
