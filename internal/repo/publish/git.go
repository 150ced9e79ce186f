package publish

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/stamp"
)

// A store is a temporary bare repository, from which git reaches the remote.
type store struct {
	remote Remote
	folder owned.Folder
	env    []string
}

// ofAnotherRepository are the variables that would lead git away from the store. A hook has some of them.
var ofAnotherRepository = strings.Fields(`GIT_DIR GIT_WORK_TREE GIT_IMPLICIT_WORK_TREE GIT_COMMON_DIR GIT_INDEX_FILE GIT_PREFIX
	GIT_OBJECT_DIRECTORY GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_QUARANTINE_PATH GIT_NAMESPACE GIT_CONFIG
	GIT_GRAFT_FILE GIT_SHALLOW_FILE GIT_REPLACE_REF_BASE`)

func openStore(ctx context.Context, remote Remote) (*store, error) {
	if strings.HasPrefix(remote.URL, "-") {
		return nil, errors.New("a git address cannot start with -; write a folder of such a name as ./NAME")
	}
	if _, err := exec.LookPath("git"); err != nil {
		return nil, errors.New("there is no `git` on PATH, and specc pushes with it")
	}
	folder, err := owned.Temporary("specc-publish-")
	if err != nil {
		return nil, err
	}
	s := &store{remote: remote, folder: folder}
	s.env = append(slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(ofAnotherRepository, name)
	}), "GIT_DEFAULT_HASH=sha1")
	if _, err := s.git(ctx, nil, "init", "--quiet", "--bare", "--template="); err != nil {
		s.close()
		return nil, err
	}
	s.borrowAccess(ctx)
	return s, nil
}

func (s *store) close() { _ = s.folder.Discard() } // it is among the temporary files

// borrowAccess gives the store the settings for reaching a server that hold only
// in the user's folder: those of its repository, and of an includeIf.
func (s *store) borrowAccess(ctx context.Context) {
	list := []string{"config", "--null", "--get-regexp", `^(credential|url|http|ssh)\.|^core\.(sshcommand|askpass|gitproxy)$`}
	theirs, _ := s.command(ctx, list...).Output() // git fails when there is none
	ours, _ := s.git(ctx, nil, list...)
	known := strings.Split(string(ours), "\x00")
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	for setting := range strings.SplitSeq(string(theirs), "\x00") {
		if i := slices.Index(known, setting); i >= 0 {
			known = slices.Delete(known, i, i+1)
			continue
		}
		key, value, hasValue := strings.Cut(setting, "\n")
		if !hasValue {
			value = "true"
		}
		s.env = append(s.env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, value), fmt.Sprint("GIT_CONFIG_COUNT=", count+1))
		count++
	}
}

func (s *store) command(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, "git", args...)
	command.Dir, command.Env = s.remote.Dir, s.env
	return command
}

func (s *store) git(ctx context.Context, input []byte, args ...string) ([]byte, error) {
	inStore := []string{"--git-dir", s.folder.Path(), "-c", "core.hooksPath=" + s.folder.Path("no-hooks"), "-c", "gc.auto=0", "-c", "maintenance.auto=false"}
	command := s.command(ctx, append(inStore, args...)...)
	var log strings.Builder
	command.Stdin, command.Stderr = bytes.NewReader(input), &log
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("git %s failed:\n%s", args[0], s.remote.hide(cmp.Or(strings.TrimSpace(log.String()), err.Error())))
	}
	return output, nil
}

// commit stores files under a tag. fast-import takes every byte as given, where
// `git commit` would ask the configuration, the environment and the clock.
func (s *store) commit(ctx context.Context, tag, message string, files stamp.Files) (id string, err error) {
	var stream bytes.Buffer
	// The date is one that a zip file can hold, since Windows gets the action as one.
	fmt.Fprintf(&stream, "commit refs/tags/%s\ncommitter specc <specc@specc.invalid> 946684800 +0000\ndata %d\n%s\n", tag, len(message), message)
	for _, name := range files.Paths() {
		mode := "100644"
		if strings.HasPrefix(name, binDir+"/") {
			mode = "100755"
		}
		fmt.Fprintf(&stream, "M %s inline %s\ndata %d\n%s\n", mode, name, len(files[name]), files[name])
	}
	if _, err := s.git(ctx, stream.Bytes(), "fast-import", "--quiet"); err != nil {
		return "", err
	}
	output, err := s.git(ctx, nil, "rev-parse", "--verify", "refs/tags/"+tag)
	return strings.TrimSpace(string(output)), err
}

// remoteTags maps the remote's tags to their commits.
func (s *store) remoteTags(ctx context.Context) (map[string]string, error) {
	output, err := s.git(ctx, nil, "ls-remote", "--tags", "--", s.remote.URL)
	if err != nil {
		return nil, err
	}
	tags := map[string]string{}
	for line := range strings.Lines(string(output)) {
		// An annotated tag's own line comes before that of its commit.
		if id, tag, ok := strings.Cut(strings.TrimSpace(line), "\trefs/tags/"); ok {
			tags[strings.TrimSuffix(tag, "^{}")] = id
		}
	}
	return tags, nil
}

// push is not forced, so git refuses a tag that someone has made meanwhile.
func (s *store) push(ctx context.Context, tags []string) error {
	args := []string{"push", "--quiet", "--atomic", "--no-signed", "--no-follow-tags", "--recurse-submodules=no", "--", s.remote.URL}
	for _, tag := range tags {
		args = append(args, "refs/tags/"+tag+":refs/tags/"+tag)
	}
	_, err := s.git(ctx, nil, args...)
	return err
}

// fetch brings the remote's commit of a tag, and gives its name in the store.
func (s *store) fetch(ctx context.Context, tag string) (string, error) {
	name := "refs/published/" + tag
	_, err := s.git(ctx, nil, "fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--", s.remote.URL, "refs/tags/"+tag+":"+name)
	return name, err
}

// changed lists the files whose content or mode differs between two commits.
func (s *store) changed(ctx context.Context, a, b string) ([]string, error) {
	output, err := s.git(ctx, nil, "diff-tree", "-r", "-z", "--name-only", a, b, "--")
	return strings.FieldsFunc(string(output), func(r rune) bool { return r == 0 }), err
}
