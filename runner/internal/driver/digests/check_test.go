package digests_test

import (
	"bytes"
	"maps"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/specc/internal/bundle"
	"example.com/specc/internal/repo/pipeline"
	"example.com/specc/runner/internal/driver/digests"
	"example.com/specc/runner/stamp"
)

const (
	specPath     = ".github/specs/ci.yaml"
	workflowPath = ".github/workflows/ci.yaml"
	archivePath  = ".specc/runner.tar.gz"
	ciSpec       = "on: push\njobs:\n  test:\n    project: cmake\n    setup:\n      - uses: octo/tool@v1\n"
)

func generated(t *testing.T, spec string) stamp.Files {
	files := stamp.Files{specPath: []byte(spec)}
	rendering := pipeline.Render(files)
	require.Empty(t, rendering.Diagnostics)
	maps.Copy(files, rendering.Files())
	return files
}

func TestWhatTheDigestsShow(t *testing.T) {
	clean := generated(t, ciSpec)
	replaced := func(file, from, to string) []byte { return bytes.ReplaceAll(clean[file], []byte(from), []byte(to)) }
	// A nil content deletes the file.
	for want, changes := range map[string]stamp.Files{
		"":                                     {".github/workflows/mine.yml": []byte("on: push"), workflowPath: replaced(workflowPath, "\n", "\r\n"), ".specc/schema.json": nil, ".specc/ci.plan.json": nil},
		"ci.yaml stale":                        {specPath: replaced(specPath, "cmake", "cmak")},
		"ci.yaml stale, new.yml missing":       {".github/specs/policy.cue": {}, ".github/specs/new.yml": {}},
		"ci.yaml stale, specc-check.yml stale": {stamp.ConfigPath: []byte("check: false")},
		"ci.yaml edited":                       {workflowPath: replaced(workflowPath, "contents: read", "contents: write")},
		"ci.yaml pin":                          {workflowPath: replaced(workflowPath, "@v1", "@v2")},
		"ci.yaml pin, ci.yaml pin":             {workflowPath: replaced(workflowPath, "@v1", "@v2"), specPath: replaced(specPath, "@v1", "@v2")},
		"ci.yaml orphaned":                     {specPath: nil},
		"copy.yaml orphaned":                   {".github/workflows/copy.yaml": clean[workflowPath]},
		"ci.yaml missing":                      {workflowPath: nil},
		"runner.tar.gz missing":                {archivePath: nil},
		"runner.tar.gz edited":                 {archivePath: bundle.Pack(bundle.Source(bundle.Checker))},
		"mine.go orphaned":                     {".specc/runner/mine.go": []byte("package runner")},
		"manifest missing, lock.yaml missing":  {stamp.ManifestPath: nil, stamp.LockPath: nil},
		"lock.yaml edited":                     {stamp.LockPath: []byte("<<<<<<< a\n=======\n>>>>>>> b\n")},
		"specc-check.yml stale":                {stamp.CheckWorkflow: replaced(stamp.CheckWorkflow, "format=1", "format=2")},
	} {
		files := maps.Clone(clean)
		maps.Copy(files, changes)
		repo := fstest.MapFS{}
		for file, content := range files {
			if content != nil {
				repo[file] = &fstest.MapFile{Data: content}
			}
		}
		var log strings.Builder
		digests.Run(repo, &log)
		var found []string
		for _, finding := range regexp.MustCompile(`([^/]+),title=(\w+)::`).FindAllStringSubmatch(log.String(), -1) {
			found = append(found, finding[1]+" "+finding[2])
		}
		assert.Equal(t, want, strings.Join(found, ", "))
	}
}

func TestOnlyAPinLetsTheCheckPass(t *testing.T) {
	repo := fstest.MapFS{}
	for file, content := range generated(t, ciSpec) {
		repo[file] = &fstest.MapFile{Data: bytes.ReplaceAll(content, []byte("actions/setup-go@b"), []byte("actions/setup-go@c"))}
	}
	var log strings.Builder
	assert.Equal(t, 0, digests.Run(repo, &log))
	assert.Contains(t, log.String(), "::warning file="+workflowPath+",title=pin::")

	repo[".github/specs/a,b.yaml"] = &fstest.MapFile{}
	assert.Equal(t, 1, digests.Run(repo, &log))
	assert.Contains(t, log.String(), "::error file=.github/workflows/a%2Cb.yaml,title=missing::")
}
