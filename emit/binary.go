package emit

import (
	"context"
	"fmt"
	"strings"

	"example.com/specc/internal/base/owned"
	"example.com/specc/internal/base/plantext"
	"example.com/specc/internal/bundle"
	"example.com/specc/internal/model/untracked"
	"example.com/specc/runner/stamp"
)

// FindGo says how to get Go, if there is none to build with.
func FindGo() error { return bundle.FindGo() }

// Binary builds the static runner of the named spec from generated files, also from those
// of release 0.1. It builds in a temporary folder, so the bytes depend on nothing else but Go's version.
func Binary(ctx context.Context, files stamp.Files, name, goos, goarch string) ([]byte, error) {
	program := "cmd/" + name
	switch planJSON := files[untracked.Plan(name)]; {
	case planJSON != nil:
		return withPlan(ctx, planJSON, goos, goarch)
	case files[stamp.RunnerDir+"/"+program+"/main.go"] != nil:
		module := stamp.Files{}
		for file, content := range files {
			if inside, ok := strings.CutPrefix(file, stamp.RunnerDir+"/"); ok {
				module[inside] = content
			}
		}
		return bundle.Build(ctx, module, program, goos, goarch)
	case program == bundle.Checker:
		return bundle.Build(ctx, bundle.Source(program), program, goos, goarch)
	}
	return nil, fmt.Errorf("building the runner of %s: the files lack its plan, %s", name, untracked.Plan(name))
}

// BuildRunner builds the runner of one plan for a platform, without a repository.
func BuildRunner(ctx context.Context, planJSON []byte, goos, goarch, outputPath string) error {
	binary, err := withPlan(ctx, planJSON, goos, goarch)
	if err != nil {
		return err
	}
	folder, file := owned.Beside(outputPath)
	return folder.Write(file, binary, 0o777)
}

func withPlan(ctx context.Context, planJSON []byte, goos, goarch string) ([]byte, error) {
	binary, err := bundle.Build(ctx, bundle.Source(bundle.Runner), bundle.Runner, goos, goarch)
	if err != nil {
		return nil, err
	}
	return append(binary, plantext.Attachment(planJSON)...), nil
}
