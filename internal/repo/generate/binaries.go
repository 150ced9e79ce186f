package generate

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"

	"example.com/specc/emit"
	"example.com/specc/runner/stamp"
)

const binDir = stamp.Dir + "/bin"

// A runner is a spec's binary. A receipt beside it holds the digests of its
// sources and of itself, which show that it is current and that it is specc's.
type runner struct{ name, sources string }

func (r runner) path() string {
	if runtime.GOOS == "windows" {
		return binDir + "/" + r.name + ".exe"
	}
	return binDir + "/" + r.name
}

func (r runner) receiptPath() string { return binDir + "/." + r.name + ".sum" }

func (r runner) receipt(binary []byte) []byte {
	return fmt.Appendf(nil, "%s %x\n", r.sources, sha256.Sum256(binary))
}

// builtFrom gives the digest of the sources of the binary that is there, if its receipt holds.
func (r runner) builtFrom(root fs.FS) (sources string, ok bool) {
	receipt, err := fs.ReadFile(root, r.receiptPath())
	if err != nil {
		return "", false
	}
	binary, err := fs.ReadFile(root, r.path())
	r.sources, _, _ = strings.Cut(string(receipt), " ")
	return r.sources, err == nil && string(receipt) == string(r.receipt(binary))
}

// runnersOf lists the binaries that generated files call for.
func runnersOf(files stamp.Files) (runners []runner) {
	for _, file := range files.Paths() {
		if path.Base(file) == "plan.json" {
			sum := sha256.Sum256(slices.Concat(files[stamp.ManifestPath], files[file], []byte(runtime.GOOS+"/"+runtime.GOARCH)))
			runners = append(runners, runner{path.Base(path.Dir(file)), fmt.Sprintf("%x", sum)})
		}
	}
	return runners
}

func (r runner) current(root fs.FS) bool {
	sources, ok := r.builtFrom(root)
	return ok && sources == r.sources
}

// strayBinaries finds the binaries and receipts of specs that are gone.
func strayBinaries(root fs.FS, wanted []runner) (strays []string) {
	receipts, _ := fs.Glob(root, runner{name: "*"}.receiptPath()) // the pattern is well formed
	for _, receipt := range receipts {
		if slices.ContainsFunc(wanted, func(r runner) bool { return r.receiptPath() == receipt }) {
			continue
		}
		gone := runner{name: strings.TrimSuffix(path.Base(receipt)[1:], ".sum")}
		if _, ok := gone.builtFrom(root); ok {
			strays = append(strays, gone.path(), receipt)
		}
	}
	return strays
}

func (r *Result) surveyBinaries(root fs.FS, build bool) {
	wanted := runnersOf(r.files)
	if r.strays = strayBinaries(root, wanted); !build {
		return
	}
	if outdated := slices.DeleteFunc(wanted, func(r runner) bool { return r.current(root) }); len(outdated) > 0 {
		if r.NotBuilt = emit.FindGo(); r.NotBuilt == nil {
			r.runners = outdated
		}
	}
}

func (r *Result) build(ctx context.Context, stage *stage, progress io.Writer) error {
	for _, outdated := range r.runners {
		fmt.Fprintln(progress, "building", outdated.path())
		binary, err := emit.Binary(ctx, r.files, outdated.name, runtime.GOOS, runtime.GOARCH)
		if err != nil {
			return err
		}
		if err := errors.Join(stage.add(outdated.path(), binary, 0o777), stage.add(outdated.receiptPath(), outdated.receipt(binary), 0o666)); err != nil {
			return err
		}
		if err := stage.commit(nil); err != nil {
			return err
		}
		r.Built = append(r.Built, outdated.path())
	}
	return nil
}
