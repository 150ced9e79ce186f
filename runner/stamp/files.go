package stamp

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf16"

	"example.com/specc/internal/base/configfile"
	"example.com/specc/internal/base/misnamed"
)

// Places in a repository.
const (
	SpecDir       = ".github/specs"
	ConfigPath    = configfile.Usual
	WorkflowDir   = ".github/workflows"
	CheckWorkflow = WorkflowDir + "/specc-check.yml"
	Dir           = ".specc"
	LockPath      = Dir + "/lock.yaml"
	ManifestPath  = Dir + "/manifest"
	RunnerDir     = Dir + "/runner"
)

// How much of a file is read. An input is cut one byte past the limit on
// specs, so that the loader can refuse it by name.
const (
	MaxInput  = 1<<20 + 1
	MaxOutput = 64 << 20
)

// Files maps paths from a repository's root to their contents.
type Files map[string][]byte

// Paths lists the files in order.
func (f Files) Paths() []string { return slices.Sorted(maps.Keys(f)) }

// Editors keep their locks and backups in hidden files.
func hidden(file string) bool { return strings.HasPrefix(path.Base(file), ".") }

func isYAML(file string) bool { return path.Ext(file) == ".yaml" || path.Ext(file) == ".yml" }

func isPolicy(file string) bool {
	return path.Ext(file) == ".cue" && path.Dir(file) == SpecDir && !hidden(file)
}

// IsSpec reports whether a path is a spec's.
func IsSpec(file string) bool { return path.Dir(file) == SpecDir && isYAML(file) && !hidden(file) }

// IsWorkflow reports whether GitHub takes a path for a workflow's.
func IsWorkflow(file string) bool { return path.Dir(file) == WorkflowDir && isYAML(file) }

// IsInput reports whether compiling reads a path.
func IsInput(file string) bool {
	return IsSpec(file) || isPolicy(file) || configfile.Is(file) || file == configfile.Known || file == LockPath
}

// IsOutput reports whether a generated file can be at a path.
func IsOutput(file string) bool {
	if strings.HasPrefix(file, RunnerDir+"/") {
		return !hidden(file)
	}
	return IsWorkflow(file) || path.Dir(file) == Dir
}

// WorkflowOf is where a spec's workflow goes.
func WorkflowOf(spec string) string { return WorkflowDir + "/" + path.Base(spec) }

// CommandOf is the folder in which release 0.1 kept a spec's main.go and plan.json.
func CommandOf(spec string) string {
	return RunnerDir + "/cmd/" + strings.TrimSuffix(path.Base(spec), path.Ext(spec))
}

// ReadInputs reads the specs, the policies, the configuration, the known findings and the lock.
// One that cannot be read, or is nearly named as one, is an error: passed over, it
// would count as deleted.
func ReadInputs(repo fs.FS) (Files, error) {
	r := reader{repo: repo, files: Files{}, wanted: IsInput, limit: MaxInput, followLinks: true}
	return r.files, cmp.Or(r.folder(SpecDir), r.folder(configfile.Dir), r.file(LockPath))
}

// ReadOutputs reads all that is or could be generated. A symbolic link is not
// followed: like git, it takes the link's target for its content.
func ReadOutputs(repo fs.FS) (Files, error) {
	r := reader{repo: repo, files: Files{}, wanted: IsOutput, limit: MaxOutput}
	// The manifest is written last and read before the runner, so it is never newer than the files there.
	return r.files, cmp.Or(r.folder(WorkflowDir), r.folder(Dir), r.folder(RunnerDir))
}

type reader struct {
	repo        fs.FS
	files       Files
	wanted      func(file string) bool
	limit       int64
	followLinks bool
	buffer      bytes.Buffer
}

func (r *reader) folder(name string) error {
	entries, err := fs.ReadDir(r.repo, name)
	if err != nil {
		return r.unlessAbsent(name, err)
	}
	for _, entry := range entries {
		file, isLink := name+"/"+entry.Name(), entry.Type() == fs.ModeSymlink
		switch {
		case err != nil:
		case entry.IsDir() && strings.HasPrefix(file, RunnerDir+"/"):
			err = r.folder(file)
		case !r.wanted(file) && name == SpecDir:
			err = misnamed.Check(file)
		case !r.wanted(file) && name == configfile.Dir:
			err = misnamed.CheckConfig(file)
		case !r.wanted(file) || file == RunnerDir:
		case isLink && !r.followLinks:
			var target string
			target, err = fs.ReadLink(r.repo, file)
			r.files[file], err = []byte(target), r.unlessAbsent(file, err)
		case r.followLinks || entry.Type().IsRegular():
			err = r.file(file)
		}
	}
	return err
}

func (r *reader) file(name string) error {
	if r.followLinks {
		// Opening a pipe would wait for ever.
		if info, err := fs.Stat(r.repo, name); err == nil && !info.Mode().IsRegular() {
			return &fs.PathError{Op: "read", Path: name, Err: errors.New("it is not a file")}
		}
	}
	file, err := r.repo.Open(name)
	if err != nil {
		return r.unlessAbsent(name, err)
	}
	defer file.Close()
	r.buffer.Reset()
	_, err = r.buffer.ReadFrom(io.LimitReader(file, r.limit))
	r.files[name] = append([]byte{}, r.buffer.Bytes()...)
	return err
}

// unlessAbsent does not take an input for absent whose link leads nowhere.
func (r *reader) unlessAbsent(name string, err error) error {
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if target, err := fs.ReadLink(r.repo, name); err == nil && r.followLinks {
		return &fs.PathError{Op: "read", Path: name, Err: fmt.Errorf("it is a symbolic link to %s, which is not there", target)}
	}
	return nil
}

// InputsOf digests what the workflow of a source is made from. The lock is no
// part of it: it holds only refs, and one pin would change every header.
func (f Files) InputsOf(source string) Inputs {
	var files, texts, refs []string
	for file := range f {
		if file == source || configfile.Is(file) || !configfile.Is(source) && (isPolicy(file) || file == configfile.Known) {
			files = append(files, file)
		}
	}
	slices.Sort(files)
	for _, file := range files {
		masked, uses := mask(inputText(f[file]))
		texts = append(texts, path.Base(file), masked)
		for _, use := range uses {
			refs = append(refs, use.String())
		}
	}
	inputs := Inputs{Text: digest(texts...)}
	if refs != nil {
		inputs.Refs = digest(refs...)[:8]
	}
	return inputs
}

// inputText is the same however an editor saved the file.
func inputText(content []byte) string {
	for mark, order := range map[string]binary.ByteOrder{"\xff\xfe": binary.LittleEndian, "\xfe\xff": binary.BigEndian} {
		if bytes.HasPrefix(content, []byte(mark)) {
			units := make([]uint16, len(content)/2)
			for i := range units {
				units[i] = order.Uint16(content[2*i:])
			}
			content = []byte(string(utf16.Decode(units)))
		}
	}
	text := strings.ReplaceAll(Text(content), "\r", "\n")
	return strings.TrimSuffix(strings.TrimPrefix(text, "---\n"), "\n")
}
