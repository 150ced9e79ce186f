package ci

import (
	"cmp"
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"

	"example.com/specc/internal/base/owned"
)

// GitHub empties $RUNNER_TEMP as the machine's user and ignores errors, so a job may find there what root wrote in an earlier one.

// A cell's folders have the same paths in every job, since the compiler cache's keys depend on them.
const (
	cellFolder  = "specc-cell"
	cacheFolder = "specc-cache"
)

func (j job) temp() owned.Folder { return owned.At(j.env["RUNNER_TEMP"]) }

// ofRun starts the names in $RUNNER_TEMP that are this run's, the workflow's too.
func (j job) ofRun() string { return "specc-run-" + j.env["GITHUB_RUN_ID"] + "-" }

// results and record are folders of $RUNNER_TEMP. An older workflow does not say which.
func (j job) results() string { return filepath.Base(cmp.Or(j.env["SPECC_RESULTS"], "specc-results")) }
func (j job) record() string  { return filepath.Base(cmp.Or(j.env["SPECC_RECORD"], "specc-record")) }

// binFolder is the runner's entry on PATH, or empty.
func (j job) binFolder() string {
	if program, err := j.env.LookPath("specc-step"); err == nil {
		return filepath.Dir(program)
	}
	return ""
}

// sweep removes what earlier jobs have left. What only root can remove waits for the next job that is root.
func (j job) sweep() {
	entries, _ := os.ReadDir(j.temp().Path())
	for _, entry := range entries {
		name := entry.Name()
		if strings.HasPrefix(name, "specc-run-") && !strings.HasPrefix(name, j.ofRun()) ||
			strings.HasPrefix(name, "specc-job-") && name != filepath.Base(j.binFolder()) {
			j.setAside(name)
		}
	}
}

// setAside frees a name. A folder of root's cannot be emptied, but it can be renamed.
func (j job) setAside(name string) {
	if j.temp().RemoveAll(name) != nil {
		_ = j.temp().Rename(name, "specc-job-"+rand.Text()) // else whoever needs the name says why it is taken
	}
}

// beginCell gives a managed job folders that no other has used.
func (j job) beginCell() error {
	j.setAside(cellFolder)
	j.setAside(cacheFolder)
	return j.beginContainer()
}
