package generate

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"

	"example.com/specc/internal/base/plantext"
	"example.com/specc/internal/bundle"
	"example.com/specc/internal/model/untracked"
	"example.com/specc/runner/stamp"
)

const binDir = stamp.Dir + "/bin"

// A runner is a spec's binary: the one program, and then the spec's plan. A receipt beside it holds
// the digests of its sources and of itself, which show that it is current and that it is specc's.
type runner struct{ name, sources string }

func (r runner) path() string {
	if runtime.GOOS == "windows" {
		return binDir + "/" + r.name + ".exe"
	}
	return binDir + "/" + r.name
}

func (r runner) receiptPath() string { return binDir + "/." + r.name + ".sum" }

func (r runner) receipt(sum []byte) []byte { return fmt.Appendf(nil, "%s %x\n", r.sources, sum) }

// builtFrom gives the digest of the sources of the binary that is there, if its receipt holds.
func (r runner) builtFrom(root fs.FS) (sources string, ok bool) {
	receipt, err := fs.ReadFile(root, r.receiptPath())
	if err != nil {
		return "", false
	}
	binary, err := fs.ReadFile(root, r.path())
	sum := sha256.Sum256(binary)
	r.sources, _, _ = strings.Cut(string(receipt), " ")
	return r.sources, err == nil && string(receipt) == string(r.receipt(sum[:]))
}

// runnersOf lists the binaries that generated files call for, without their sources.
func runnersOf(files stamp.Files) (runners []runner) {
	for _, file := range files.Paths() {
		if name, isPlan := untracked.SpecOf(file); isPlan {
			runners = append(runners, runner{name: name})
		}
	}
	return runners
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
	if r.strays = strayBinaries(root, wanted); !build || wanted == nil {
		return
	}
	program := append(stamp.Manifest(bundle.Source(bundle.Runner)), runtime.GOOS+"/"+runtime.GOARCH...)
	for _, due := range wanted {
		due.sources = fmt.Sprintf("%x", sha256.Sum256(slices.Concat(program, r.files[untracked.Plan(due.name)])))
		if sources, ok := due.builtFrom(root); !ok || sources != due.sources {
			r.runners = append(r.runners, due)
		}
	}
	if r.runners != nil {
		if r.NotBuilt = bundle.FindGo(); r.NotBuilt != nil {
			r.runners = nil
		}
	}
}

// build builds the program once, however many specs there are.
func (r *Result) build(ctx context.Context, stage *stage, progress io.Writer) error {
	if r.runners == nil {
		return nil
	}
	fmt.Fprintln(progress, "building the runner")
	program, err := bundle.Build(ctx, bundle.Source(bundle.Runner), bundle.Runner, runtime.GOOS, runtime.GOARCH)
	if err != nil {
		return err
	}
	programSum := sha256.New()
	programSum.Write(program)
	binary := program
	for _, outdated := range r.runners {
		attachment := plantext.Attachment(r.files[untracked.Plan(outdated.name)])
		binary = append(binary[:len(program)], attachment...)
		sum, err := programSum.(hash.Cloner).Clone()
		if err != nil {
			return err
		}
		sum.Write(attachment)
		if err := errors.Join(stage.add(outdated.path(), binary, 0o777), stage.add(outdated.receiptPath(), outdated.receipt(sum.Sum(nil)), 0o666)); err != nil {
			return err
		}
		if err := stage.commit(nil); err != nil {
			return err
		}
		r.Built = append(r.Built, outdated.path())
	}
	return nil
}
