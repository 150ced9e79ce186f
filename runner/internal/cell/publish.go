package cell

import (
	"encoding/json"
	"errors"
	"slices"

	"example.com/specc/runner/internal/instrument/coverage"
	"example.com/specc/runner/internal/instrument/sanitizer"
	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/step/bench"
	"example.com/specc/runner/internal/step/buildsys"
	"example.com/specc/runner/internal/step/profile"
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
		var reports []string
		reports, err = buildsys.Reports(s.bare)
		for _, quoting := range slices.Concat(reports, bench.Files(), []string{sanitizer.SARIFFile, coverage.ViewFolder, profile.Folder}) {
			err = errors.Join(err, s.bare.Out.RemoveAll(quoting))
		}
	}
	data, marshalErr := json.MarshalIndent(published, "", "  ")
	if err = errors.Join(err, marshalErr); err != nil {
		return err
	}
	return s.bare.Out.WriteFile(result.File, data)
}
