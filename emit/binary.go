package emit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"strings"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/stamp"
)

// FindGo says how to get Go, if there is none to build with.
func FindGo() error {
	if _, err := exec.LookPath("go"); err != nil {
		return errors.New("there is no `go` on PATH; install Go " + goVersion + " from https://go.dev/dl")
	}
	return nil
}

// buildEnv overrides whatever in a user's environment or `go env -w` would
// change a binary. Go takes an empty value for an unset one, so none is empty.
var buildEnv = []string{
	"CGO_ENABLED=0", "GO111MODULE=on", "GOWORK=off", "GOFLAGS=-trimpath -buildvcs=false",
	"GOAMD64=v1", "GOARM64=v8.0", "GOFIPS140=off", "GOEXPERIMENT=,",
}

// Binary builds the static runner of the named spec from generated files. It
// builds in a temporary folder, so the bytes depend on nothing else but Go's version.
func Binary(ctx context.Context, files stamp.Files, name, goos, goarch string) ([]byte, error) {
	if err := FindGo(); err != nil {
		return nil, err
	}
	folder, err := owned.Temporary("specc-build-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = folder.Discard() }()
	if err := writeModule(folder, files); err != nil {
		return nil, err
	}
	output := folder.Path("runner.bin")
	build := exec.CommandContext(ctx, "go", "build", "-ldflags=-s -w", "-o", output, "./cmd/"+name)
	build.Dir = folder.Path(stamp.RunnerDir)
	build.Env = append(append(build.Environ(), buildEnv...), "GOOS="+goos, "GOARCH="+goarch)
	if log, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("building the runner of %s: %w\n%s", name, err, strings.TrimSpace(string(log)))
	}
	return os.ReadFile(output)
}

func writeModule(folder owned.Folder, files stamp.Files) error {
	for name, content := range files {
		if !strings.HasPrefix(name, stamp.RunnerDir+"/") {
			continue
		}
		if err := folder.WriteFile(name, content); err != nil {
			return err
		}
	}
	return nil
}

// BuildRunner builds the runner of one plan for a platform, without a repository.
func BuildRunner(ctx context.Context, planJSON []byte, goos, goarch, outputPath string) error {
	const name = "runner"
	files := module(true, false)
	maps.Copy(files, stamp.Files{
		stamp.CommandOf(name) + "/main.go":   []byte(mainGo),
		stamp.CommandOf(name) + "/plan.json": planJSON,
	})
	binary, err := Binary(ctx, files, name, goos, goarch)
	if err != nil {
		return err
	}
	folder, file := owned.Beside(outputPath)
	return folder.Write(file, binary, 0o777)
}
