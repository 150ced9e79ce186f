package pipeline

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/specc/internal/base/misnamed"
	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/stamp"
)

// Read reads a repository's specs, policies, configuration and lock.
func Read(root string) (stamp.Files, error) { return read(root, stamp.ReadInputs) }

// ReadAll reads a repository's inputs, with edits laid over them, and what specc may
// have generated. It refuses one that has neither specs nor what deleted ones left.
func ReadAll(root string, edits stamp.Files) (inputs, generated stamp.Files, err error) {
	if inputs, err = Read(root); err != nil {
		return nil, nil, err
	}
	if generated, err = readOutputs(root); err != nil {
		return nil, nil, err
	}
	if lock, present := inputs[stamp.LockPath]; present {
		generated[stamp.LockPath] = lock // as an input, it is read through a link
	}
	maps.Copy(inputs, edits)
	if err := checkGoneSpecs(os.DirFS(root), inputs, generated); err != nil {
		return nil, nil, err
	}
	if isUnused(inputs, generated) {
		return nil, nil, errors.New("there is no spec in " + stamp.SpecDir + "; `specc init` writes one, and `specc import` makes one of a workflow")
	}
	return inputs, generated, nil
}

// isUnused reports whether a repository has neither specs nor what deleted ones left.
func isUnused(inputs, generated stamp.Files) bool {
	return !slices.ContainsFunc(inputs.Paths(), stamp.IsSpec) && len(generated.Inspect()) == 0
}

// checkGoneSpecs looks for a workflow's spec before that counts as deleted.
func checkGoneSpecs(repo fs.FS, inputs, generated stamp.Files) error {
	for _, workflow := range slices.DeleteFunc(generated.Paths(), func(file string) bool { return !stamp.IsWorkflow(file) }) {
		header, _, _ := stamp.Cut(workflow, generated[workflow])
		if _, present := inputs[header.Source]; present || !stamp.IsSpec(header.Source) {
			continue
		}
		near := filesNearSpecs(repo)
		for _, file := range near {
			if misnamed.Resembles(file, header.Source) && !isInUse(repo, file, inputs) {
				return fmt.Errorf("%s is gone, and specc does not read %s; rename that, or delete %s", header.Source, file, workflow)
			}
		}
		if modules, _ := fs.ReadFile(repo, ".gitmodules"); near == nil && slices.Contains(strings.Fields(string(modules)), stamp.SpecDir) {
			return fmt.Errorf("cannot read %s: its folder is a submodule that is not checked out; run `git submodule update --init`", header.Source)
		}
	}
	return nil
}

// isInUse recognises an input, and the file that an input is a link to.
func isInUse(repo fs.FS, file string, inputs stamp.Files) bool {
	content, err := fs.ReadFile(repo, file)
	return err == nil && slices.ContainsFunc(inputs.Paths(), func(input string) bool { return bytes.Equal(inputs[input], content) })
}

// filesNearSpecs lists the files among the specs, one folder below them, and in a folder that has nearly their name.
func filesNearSpecs(repo fs.FS) (files []string) {
	for _, pattern := range []string{"[Ss][Pp][Ee][Cc]/*", "[Ss][Pp][Ee][Cc][Ss]/*", "specs/*/*"} {
		found, _ := fs.Glob(repo, ".github/"+pattern) // the patterns are well formed
		for _, file := range found {
			if info, err := fs.Stat(repo, file); err == nil && info.Mode().IsRegular() {
				files = append(files, file)
			}
		}
	}
	return files
}

// readOutputs checks its three folders through an os.Root, and then reads in the
// faster way: below them no link is followed, and a Root walks each path anew.
func readOutputs(root string) (stamp.Files, error) {
	return read(root, func(repo fs.FS) (stamp.Files, error) {
		for _, folder := range []string{stamp.WorkflowDir, stamp.Dir, stamp.RunnerDir} {
			if _, err := fs.Stat(repo, folder); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
		}
		return stamp.ReadOutputs(os.DirFS(root))
	})
}

// read follows no symbolic link out of the repository.
func read(root string, collect func(fs.FS) (stamp.Files, error)) (files stamp.Files, err error) {
	err = owned.At(root).View(func(repo fs.FS) (err error) {
		files, err = collect(repo)
		return err
	})
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		if owned.Escapes(failure) {
			failure.Err = errors.New("specc follows no symbolic link that is absolute or leads out of the repository")
		}
		return nil, fmt.Errorf("cannot read %s: %w", failure.Path, failure.Err)
	}
	return files, err
}

// Homes gives the file that holds each input: itself, or the one that its link leads to.
func Homes(root string, inputs stamp.Files) map[string]string {
	homes := map[string]string{}
	root, _ = filepath.EvalSymlinks(root) // it has just been read
	for file := range inputs {
		homes[file] = file
		if real, err := filepath.EvalSymlinks(filepath.Join(root, file)); err == nil {
			inside, _ := filepath.Rel(root, real) // reading refuses a link that leads out
			homes[file] = filepath.ToSlash(inside)
		}
	}
	return homes
}
