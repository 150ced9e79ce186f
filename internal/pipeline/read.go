package pipeline

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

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
	if !slices.ContainsFunc(inputs.Paths(), stamp.IsSpec) && len(generated.Inspect()) == 0 {
		return nil, nil, errors.New("there is no spec in " + stamp.SpecDir + "; `specc init` writes one, and `specc import` makes one of a workflow")
	}
	return inputs, generated, nil
}

// checkGoneSpecs looks for a workflow's spec before that counts as deleted.
func checkGoneSpecs(repo fs.FS, inputs, generated stamp.Files) error {
	for _, workflow := range slices.DeleteFunc(generated.Paths(), func(file string) bool { return !stamp.IsWorkflow(file) }) {
		header, _, _ := stamp.Cut(workflow, generated[workflow])
		if _, present := inputs[header.Source]; present || !stamp.IsSpec(header.Source) {
			continue
		}
		near, _ := fs.Glob(repo, ".github/[Ss][Pp][Ee][Cc]*/*") // the pattern is well formed
		for _, file := range near {
			name, wanted := path.Base(file), path.Base(header.Source)
			if (name == wanted || name+path.Ext(wanted) == wanted) && isSpecFolder(path.Dir(file)) && isFile(repo, file) {
				return fmt.Errorf("%s is gone, and specc does not read %s; rename that, or delete %s", header.Source, file, workflow)
			}
		}
		modules, _ := fs.ReadFile(repo, ".gitmodules") // most repositories have none
		if slices.Contains(strings.Fields(string(modules)), stamp.SpecDir) && !slices.ContainsFunc(near, isInSpecDir) {
			return fmt.Errorf("cannot read %s: its folder is a submodule that is not checked out; run `git submodule update --init`", header.Source)
		}
	}
	return nil
}

func isFile(repo fs.FS, name string) bool {
	info, err := fs.Stat(repo, name)
	return err == nil && !info.IsDir()
}

func isInSpecDir(file string) bool { return path.Dir(file) == stamp.SpecDir }

func isSpecFolder(folder string) bool {
	return strings.EqualFold(folder, stamp.SpecDir) || strings.EqualFold(folder+"s", stamp.SpecDir)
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
