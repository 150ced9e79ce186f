package sanitizer

import (
	"context"
	"encoding/json"
	"os"
	"slices"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
)

// shown is what a local run has proved, for a run of some tests that starts from the same inputs.
type shown struct {
	Key   string
	Notes []say.Stored
	// Prefix is the probe's, and Starts lists the programs that a proof covers, each with its variables.
	Prefix, Starts []string
}

const probeFile, proofFile = "probe.json", "proofs.json"

// ProbeOrRecall is Probe, unless the run may take an earlier one's word.
func ProbeOrRecall(ctx context.Context, w workspace.Workspace) error {
	if w.Inputs == "" || len(w.Cell.Sanitize.Tools) == 0 {
		return Probe(ctx, w)
	}
	key := w.Digest(toolsOf(ctx, w))
	st, err := loadState(w)
	if err != nil {
		return err
	}
	if earlier := recall(w, probeFile, key); len(earlier) > 0 && w.MayReuse() {
		st.Probed, st.Proved, st.Prefix = true, runtimeVariables(w), earlier[0].Prefix
		earlier[0].repeat(w)
		return w.Save(stateName, st)
	}
	notes, err := noting(w, func(w workspace.Workspace) error { return Probe(ctx, w) })
	if err != nil {
		return forget(w, probeFile, err)
	}
	if st, err = loadState(w); err != nil {
		return err
	}
	return keep(w, probeFile, shown{Key: key, Notes: notes, Prefix: st.Prefix})
}

// toolsOf tells the compilers, checkers and suppressions apart, which need not be among the checkout's files.
func toolsOf(ctx context.Context, w workspace.Workspace) (facets []any) {
	var files []string
	for _, program := range append(cCompiler(w), Needs(w)...) {
		path, _ := wrapper.Unwrapped(w.Env.Copy()).LookPath(program) // the probe reports one that is missing
		files = append(files, path)
	}
	for _, tool := range facts.Sanitizers() {
		files = append(files, specSuppressions(w, tool)...)
	}
	for _, file := range files {
		facets = append(facets, file, disk.Modified(file))
	}
	// rustup and go choose the real compiler only when they run.
	for _, language := range w.Languages() {
		if program := map[facts.Language]string{facts.Rust: "rustc", facts.Go: "go"}[language]; program != "" {
			compiler, _ := identify(ctx, w, language, program, "") // likewise
			facets = append(facets, compiler)
		}
	}
	return facets
}

// VerifyOrRecall is Verify, but for what an earlier run has shown of the same
// build, and of the same programs with the same variables.
func VerifyOrRecall(ctx context.Context, w workspace.Workspace) error {
	// What became of the expected reports is about this run's tests, and not about the build.
	cell, expected := *w.Cell, w.Cell.Sanitize.Expect
	cell.Sanitize.Expect, w.Cell = nil, &cell
	if err := verifyBuild(ctx, w); err != nil {
		return err
	}
	st, err := loadState(w)
	told := &state{Met: map[int]bool{}}
	for i, expectation := range expected {
		// A test that was left out might have met it.
		if st.Met[i] || !w.Only.Partial() {
			told.Met[len(cell.Sanitize.Expect)] = st.Met[i]
			cell.Sanitize.Expect = append(cell.Sanitize.Expect, expectation)
		}
	}
	noteExpectations(w, told)
	return err
}

func verifyBuild(ctx context.Context, w workspace.Workspace) error {
	var starts []string
	for _, started := range readLaunches(w) {
		starts = append(starts, started.program+"\x00"+started.kind())
	}
	if _, wraps := wrappingChecker(w.Cell); wraps || w.Inputs == "" || len(starts) == 0 {
		return Verify(ctx, w)
	}
	st, err := loadState(w)
	if err != nil {
		return err
	}
	compiles, err := wrapper.Compiles(w)
	if err != nil {
		return err
	}
	built := map[string]int64{}
	for _, compile := range compiles {
		if compile.Intact() { // and not one of the checks that configuring compiles and removes
			built[compile.Output] = compile.Modified
		}
	}
	key := w.Digest(toolsOf(ctx, w), built, st.Options)
	earlier := recall(w, proofFile, key)
	for _, proof := range earlier {
		if w.MayReuse() && !slices.ContainsFunc(starts, func(start string) bool { return !slices.Contains(proof.Starts, start) }) {
			proof.repeat(w)
			return verifyReportsWritten(w)
		}
	}
	notes, err := noting(w, func(w workspace.Workspace) error { return Verify(ctx, w) })
	if err != nil {
		return forget(w, proofFile, err)
	}
	const most = 50
	if !w.Only.Partial() || len(earlier) == most {
		earlier = nil
	}
	return keep(w, proofFile, append(earlier, shown{Key: key, Notes: notes, Starts: starts})...)
}

// noting does some work, and returns the notes that it adds.
func noting(w workspace.Workspace, work func(workspace.Workspace) error) (notes []say.Stored, err error) {
	cell := w.Result
	w.Result = &result.Cell{Tests: cell.Tests, Findings: cell.Findings, Known: cell.Known, Partial: cell.Partial}
	err = work(w)
	for _, note := range w.Result.Notes {
		notes = append(notes, say.Stored(note))
		cell.Note("%s", note)
	}
	return notes, err
}

func (s shown) repeat(w workspace.Workspace) {
	for _, note := range s.Notes {
		w.Note("%s (in an earlier run)", say.Text(note))
	}
}

func recall(w workspace.Workspace, file, key string) (earlier []shown) {
	data, _ := os.ReadFile(w.Keep.Path(file)) // without it, all is shown anew
	if json.Unmarshal(data, &earlier) != nil {
		return nil
	}
	return slices.DeleteFunc(earlier, func(s shown) bool { return s.Key != key })
}

func keep(w workspace.Workspace, file string, all ...shown) error {
	data, _ := json.Marshal(all) // plain data
	return w.Keep.WriteFile(file, data)
}

// forget drops what a failure has put in doubt, and returns the failure.
func forget(w workspace.Workspace, file string, failure error) error {
	_ = w.Keep.Remove(file) // the failure says more
	return failure
}
