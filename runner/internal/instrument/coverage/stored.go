package coverage

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/history"
	"example.com/specc/runner/internal/proc"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/toolchain/identity"
	"example.com/specc/runner/internal/toolchain/wrapper"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

const (
	storedVersion = 1
	fetchedName   = "coverage-history"
	// recentRecords reaches back to the base of most pull requests, also with several specs.
	recentRecords = 200
)

// stored is a cell's lines as the history keeps them.
type stored struct {
	Version int `json:"version"`
	// Setups has the digest of each shard.
	Setups []string `json:"setups"`
	Suites snapshot `json:"suites"`
}

// UsesHistory is false in a job with secrets, since a digest of its steps could give one away.
func UsesHistory(w workspace.Workspace) bool {
	return w.On.Coverage && w.Cell.Coverage.MaxDrop != "" && w.Cell.History && w.CI && !w.Secrets
}

// StoredName is the path of a cell's lines in a record of the history. All its shards have the same.
func StoredName(cell plan.Cell) string {
	if cell.Shard.Count > 0 {
		cell.ID = path.Dir(cell.ID)
	}
	return folder + "/" + cell.Slug() + ".json"
}

// ToStore merges what all shards of a cell left in their $SPECC_OUT folders. It is nil unless each of them may be kept.
func ToStore(outs []string) ([]byte, error) {
	shards, suites, err := readShards(outs)
	if err != nil || len(shards) == 0 || len(shards) < len(outs) {
		return nil, err
	}
	kept := stored{Version: storedVersion, Suites: snapshotOf(suites)}
	for _, shard := range shards {
		if kept.Setups = append(kept.Setups, shard.Setup); shard.Setup == "" {
			return nil, nil
		}
	}
	return json.Marshal(kept)
}

// Fetch keeps what the history has of a cell at a commit, for Finish. It runs in a
// step of its own, which alone has the token, and starts nothing but git.
func Fetch(ctx context.Context, w workspace.Workspace, commit string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	remote, err := history.Open(ctx, w.Env.Copy())
	if err != nil {
		return err
	}
	defer func() { _ = remote.Close() }() // it is a temporary folder
	runs, _, err := remote.Recent(ctx, recentRecords)
	if err != nil {
		return err
	}
	var found []stored
	for _, run := range slices.Backward(runs) {
		if run.Commit != commit {
			continue
		}
		data, err := remote.File(ctx, run, StoredName(*w.Cell))
		if err != nil {
			return err
		}
		var kept stored
		if json.Unmarshal(data, &kept) == nil && kept.Version == storedVersion && len(kept.Suites[result.TotalSuite]) > 0 {
			found = append(found, kept)
		}
	}
	return w.Save(fetchedName, found)
}

// recall picks the lines that were measured as this cell's are, if Fetch has found any.
func recall(w workspace.Workspace, setup string) snapshot {
	var found []stored
	_, _ = w.Load(fetchedName, &found) // without them, the base is measured
	for _, kept := range found {
		if setup != "" && slices.Contains(kept.Setups, setup) {
			return kept.Suites
		}
	}
	if len(found) > 0 {
		fmt.Fprintln(w.Log, "The history has the base's coverage, but from another runner, compiler, spec or choice of steps.")
	}
	return nil
}

// setupOf is a digest of what decides a cell's lines, but for the project: the runner, the compilers, the cell and its steps.
func setupOf(ctx context.Context, w workspace.Workspace, compiles []wrapper.Compile, steps any) string {
	self, _ := os.Executable() // the wrapper reports it
	runner, _ := os.ReadFile(self)
	var variables, versions []string
	for _, name := range strings.Fields("CFLAGS CXXFLAGS CPPFLAGS LDFLAGS RUSTFLAGS GOEXPERIMENT CGO_ENABLED") {
		variables = append(variables, w.Env.Get(name))
	}
	for _, name := range slices.Sorted(maps.Values(w.Values)) {
		variables = append(variables, w.Env.Get(name))
	}
	env, asked := wrapper.Unwrapped(w.Env.Copy()), map[[2]string]bool{}
	for _, compile := range append(compiles, wrapper.Compile{Language: facts.C, Compiler: defaultCompiler(env), Dir: w.Root}) {
		if key := [2]string{compile.Compiler, compile.Toolchain}; !asked[key] {
			command := proc.Command{Args: []string{compile.Compiler}, Dir: w.Abs(w.Expand(w.Cell.Project.Dir)), Env: env}
			if compile.Toolchain != "" {
				command.Env = env.With("RUSTUP_TOOLCHAIN", compile.Toolchain)
			}
			found, _, _ := identity.Ask(ctx, compile.Language, command) // a missing one is an unknown one
			asked[key], versions = true, append(versions, found.String())
		}
	}
	slices.Sort(versions)
	data, _ := json.Marshal([]any{sha256.Sum256(runner), slices.Compact(versions), w.Cell, variables, steps}) // plain data
	// Machines differ in where the checkout lies.
	sum := sha256.Sum256([]byte(strings.ReplaceAll(string(data), w.Root, "")))
	return fmt.Sprintf("%x", sum[:12])
}
