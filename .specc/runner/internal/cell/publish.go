package cell

import (
	"encoding/json"
	"errors"

	"example.com/specc/runner/internal/instrument/coverage"
	"example.com/specc/runner/internal/instrument/sanitizer"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/workspace"
)

// withholds reports whether the results leave a job that has secrets. A local run has none, and uploads nothing.
func (r *Runner) withholds() bool { return r.CI && r.Job.Secrets }

// publish writes the result, after which $SPECC_OUT is uploaded unless this fails.
func (s *session) publish() (err error) {
	published := s.Result
	if s.withholds() {
		published = s.Result.Withheld(func(path string) bool {
			relative, ours := s.bare.SourcePath(path)
			return ours && relative == path
		})
		err = removeQuotations(s.bare)
	}
	data, marshalErr := json.MarshalIndent(published, "", "  ")
	if err = errors.Join(err, marshalErr); err != nil {
		return err
	}
	return s.bare.Out.WriteFile(result.File, data)
}

// removeQuotations takes the files that quote the cell's programs out of $SPECC_OUT.
func removeQuotations(w workspace.Workspace) (err error) {
	quoting := []string{sanitizer.SARIFFile, coverage.ViewFolder}
	for _, kind := range Kinds() {
		files, listErr := kind.Quoting(w)
		quoting, err = append(quoting, files...), errors.Join(err, listErr)
	}
	for _, file := range quoting {
		err = errors.Join(err, w.Out.RemoveAll(file))
	}
	return err
}
