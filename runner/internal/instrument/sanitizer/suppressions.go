package sanitizer

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"example.com/specc/internal/base/facts"
	"example.com/specc/runner/internal/files/disk"
	"example.com/specc/runner/internal/say"
	"example.com/specc/runner/internal/workspace"
)

// specSuppressions lists the files that the spec names for a checker and that exist.
func specSuppressions(w workspace.Workspace, tool facts.Sanitizer) []string {
	var files []string
	if folder := w.Expand(w.Cell.Sanitize.Suppressions); folder != "" {
		files = append(files, filepath.Join(w.Abs(folder), tool.Suppressions))
	}
	if file := w.Expand(w.Cell.Sanitize.Tuning[tool.Name].Suppressions); file != "" {
		files = append(files, w.Abs(file))
	}
	return slices.Compact(slices.DeleteFunc(files, func(file string) bool { return !disk.Exists(file) }))
}

// suppressionsFile is where mergeSuppressions puts a runtime's, since it reads only one file.
func suppressionsFile(w workspace.Workspace, tool facts.Sanitizer) string {
	// clang's other runtimes contain UBSan, and would die of a file that was never written for it.
	if !isActive(w.Cell, tool.Name) || w.Cell.Sanitize.Suppressions == "" && w.Cell.Sanitize.Tuning[tool.Name].Suppressions == "" {
		return ""
	}
	return w.Keep.Path(tool.Suppressions)
}

// mergeSuppressions joins the spec's files for a checker with the one that the user's options name.
func mergeSuppressions(w workspace.Workspace, tool facts.Sanitizer, users string) error {
	merged := suppressionsFile(w, tool)
	if merged == "" {
		return nil
	}
	files := specSuppressions(w, tool)
	if users != "" && users != merged && disk.Exists(w.Abs(users)) {
		files = append(files, w.Abs(users))
	}
	var text []byte
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			return say.Errorf("sanitize.suppressions: %w", err)
		}
		text = append(append(text, asSaved(data)...), '\n')
	}
	return w.Keep.WriteFile(merged, text)
}

// asSaved undoes what editors on Windows add, which a checker would take for part of a name.
func asSaved(data []byte) []byte {
	return bytes.ReplaceAll(bytes.TrimPrefix(data, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
}

// checkSuppressions tells of a misspelt path, once the steps that might make it have run.
func checkSuppressions(w workspace.Workspace) error {
	if folder := w.Expand(w.Cell.Sanitize.Suppressions); folder != "" && !disk.Exists(w.Abs(folder)) {
		w.Note("nothing is suppressed from %s: the folder does not exist", folder)
	}
	var errs []error
	for _, tool := range facts.Sanitizers() {
		if !isActive(w.Cell, tool.Name) {
			continue
		}
		if file := w.Expand(w.Cell.Sanitize.Tuning[tool.Name].Suppressions); file != "" && !disk.Exists(w.Abs(file)) {
			errs = append(errs, say.Errorf("sanitize.%s.suppressions: %s does not exist; paths start at the repository root", tool.Name, file))
		}
	}
	return errors.Join(errs...)
}
