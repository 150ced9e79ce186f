package wrapper

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.com/specc/internal/base/owned"
	"example.com/specc/runner/internal/files/disk"
)

// change returns the command that compiles an entry's object anew, or nil to keep it.
type change func(entry Compile, output string) []string

// sideFolder holds what the wrapper makes for this link alone.
func (r request) sideFolder(purpose string) owned.Folder {
	keep, _ := owned.Beside(r.Journal)
	return keep.Sub(purpose, fmt.Sprintf("%.8x", sha256.Sum256([]byte(r.dir+"\x00"+r.line.output))))
}

// objects has the last entry for each object that the wrapper has seen compiled.
func (v invocation) objects() map[string]Compile {
	entries, _ := readJournal(v.Journal, v.Run) // without it nothing is remade, and the link's own failure stands
	objects := map[string]Compile{}
	for _, entry := range entries {
		if !entry.Links && len(entry.Args) > 0 {
			objects[entry.Output] = entry
		}
	}
	return objects
}

// inputOf finds the file that an argument gives the linker, in the folders that the command names.
func (r request) inputOf(a Argument) string {
	if !a.Is("-l") {
		if a.File == "" {
			return ""
		}
		return r.abs(a.File)
	}
	name := strings.Join(a.Words, "")[2:]
	for _, folder := range r.line.arguments {
		for _, file := range []string{"lib" + name + ".so", "lib" + name + ".a"} {
			if folder.Is("-L") {
				if path := r.abs(filepath.Join(strings.Join(folder.Words, "")[2:], file)); disk.Exists(path) {
					return path
				}
			}
		}
	}
	return ""
}

// remade returns a link's arguments with changed copies of its objects, in archives too.
// The objects themselves stay as they are, since other links may take them.
func (r request) remade(how change) (args []string, changed bool) {
	m := &remaker{request: r, how: how, known: r.objects(), folder: r.sideFolder("remade")}
	if m.folder.Empty() != nil {
		return r.given, false
	}
	for _, a := range r.line.arguments {
		if replacement := m.input(r.inputOf(a)); replacement != "" {
			a.Words, changed = []string{replacement}, true
		}
		args = append(args, a.Words...)
	}
	if !changed {
		return r.given, false
	}
	if r.line.output != "" {
		args = append(args, "-o", r.line.output)
	}
	return args, true
}

type remaker struct {
	request
	how    change
	known  map[string]Compile
	folder owned.Folder
	files  int
}

// path keeps a file's name, by which a linker script may pick it.
func (m *remaker) path(name string) string {
	m.files++
	folder := m.folder.Sub(strconv.Itoa(m.files))
	_ = folder.Make() // writing there fails in its turn
	return folder.Path(filepath.Base(name))
}

// input returns a changed copy of an object or an archive, or nothing.
func (m *remaker) input(path string) string {
	if entry, ok := m.known[path]; ok {
		return m.object(entry)
	}
	if filepath.Ext(path) == ".a" {
		return m.archive(path)
	}
	return ""
}

func (m *remaker) object(entry Compile) string {
	output := m.path(entry.Output)
	command := m.how(entry, output)
	if command == nil {
		return ""
	}
	compile := m.command(append(command, "-w"), nil)
	if compile.Dir, compile.Stdin = entry.Dir, nil; compile.Run() != nil {
		return ""
	}
	return output
}

func (m *remaker) archive(path string) string {
	var members []string
	changed := false
	for _, content := range m.members(path) {
		var member string
		if entry, ok := m.entryOf(content); ok {
			member = m.object(entry)
		}
		if changed = changed || member != ""; member == "" {
			if member = m.path("member.o"); m.folder.WriteFile(member, content) != nil {
				return ""
			}
		}
		members = append(members, member)
	}
	archive := m.path(path)
	if !changed || m.try(slices.Concat([]string{"ar", "qcs", archive}, members)).err != nil {
		return ""
	}
	return archive
}

// entryOf goes by content, since an archive's names are neither paths nor unique.
func (m *remaker) entryOf(content []byte) (Compile, bool) {
	for path, entry := range m.known {
		if info, err := os.Stat(path); err == nil && info.Size() == int64(len(content)) && bytes.Equal(disk.Head(path, len(content)), content) {
			return entry, true
		}
	}
	return Compile{}, false
}

// members reads the objects of an archive in GNU's format. `ar x` would lose those that share a name.
func (m *remaker) members(path string) (contents [][]byte) {
	const headerSize, sizeAt, sizeEnd = 60, 48, 58
	data, _ := os.ReadFile(path) // the linker has already complained of one that cannot be read
	if bytes.HasPrefix(data, []byte("!<thin>\n")) {
		for file := range strings.Lines(m.output("ar", "t", path)) {
			content, _ := os.ReadFile(m.abs(strings.TrimSuffix(file, "\n")))
			contents = append(contents, content)
		}
		return contents
	}
	data, isArchive := bytes.CutPrefix(data, []byte("!<arch>\n"))
	for isArchive && len(data) >= headerSize {
		size, err := strconv.Atoi(strings.TrimSpace(string(data[sizeAt:sizeEnd])))
		if err != nil || size < 0 || size > len(data)-headerSize {
			return nil
		}
		if isIndex := data[0] == '/' && (data[1] < '0' || data[1] > '9'); !isIndex {
			contents = append(contents, data[headerSize:headerSize+size])
		}
		data = data[min(headerSize+size+size%2, len(data)):]
	}
	return contents
}
