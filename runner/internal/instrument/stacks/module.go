package stacks

import (
	"bytes"
	"debug/elf"
	"io"
	"os"
	"slices"
	"sort"
	"strconv"
	"strings"
)

// module is a program or a shared library.
type module struct {
	// name is its path in the process, and file is where it can be read now.
	name, file string
	machine    elf.Machine
	code       []elf.ProgHeader
	entries    []entry
}

// modules opens each once, by its file.
type modules map[string]*module

// open gives a module without code for what is no ELF file.
func (all modules) open(name, file string) *module {
	if all[file] == nil {
		all[file] = &module{name: name, file: file}
		// A device that is mapped must not be opened.
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
			if opened, err := os.Open(file); err == nil {
				defer opened.Close()
				all[file].read(opened)
			}
		}
	}
	return all[file]
}

func (m *module) read(from io.ReaderAt) {
	file, err := elf.NewFile(from)
	if err != nil {
		return
	}
	m.machine = file.Machine
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_LOAD && segment.Flags&elf.PF_X != 0 {
			m.code = append(m.code, segment.ProgHeader)
		}
	}
	if section := file.Section(".eh_frame"); section != nil {
		data, _ := section.Data() // the stack is searched instead
		m.entries = readEntries(cursor{data, section.Addr}, 4*uint64(file.Class))
	}
}

// place is an address as its module was linked. The module is nil outside all code.
type place struct {
	*module
	address uint64
}

func (p place) entry() (entry, bool) {
	if p.module == nil {
		return entry{}, false
	}
	at := sort.Search(len(p.entries), func(i int) bool { return p.entries[i].start > p.address }) - 1
	if at < 0 || p.address >= p.entries[at].end {
		return entry{}, false
	}
	return p.entries[at], true
}

type mapping struct {
	start, end, offset uint64
	name               string
}

// space is the memory of a process, living or recorded.
type space struct {
	memory   io.ReaderAt
	mappings []mapping
	modules  modules
	// kept is a link to the program, which may be gone by now.
	program, kept string
}

func readMappings(maps string) (mappings []mapping) {
	hex := func(text string) uint64 {
		number, _ := strconv.ParseUint(text, 16, 64) // a line that is cut off maps nothing
		return number
	}
	for line := range strings.Lines(maps) {
		if fields := strings.Fields(line); len(fields) > 5 {
			start, end, _ := strings.Cut(fields[0], "-")
			name := strings.TrimSuffix(strings.TrimSuffix(line[strings.Index(line, fields[5]):], "\n"), " (deleted)")
			mappings = append(mappings, mapping{hex(start), hex(end), hex(fields[2]), name})
		}
	}
	return mappings
}

func (s *space) locate(address uint64) place {
	at := slices.IndexFunc(s.mappings, func(m mapping) bool { return m.start <= address && address < m.end })
	if at < 0 {
		return place{nil, address}
	}
	mapped := s.mappings[at]
	m, offset := s.moduleOf(mapped), address-mapped.start+mapped.offset
	for _, segment := range m.code {
		if offset >= segment.Off && offset < segment.Off+segment.Filesz {
			return place{m, offset - segment.Off + segment.Vaddr}
		}
	}
	return place{nil, address}
}

func (s *space) moduleOf(mapped mapping) *module {
	switch {
	case mapped.name == s.program && s.kept != "":
		return s.modules.open(mapped.name, s.kept)
	case mapped.name == "[vdso]" && s.modules[mapped.name] == nil:
		// The kernel's own library, in which a loop that watches the clock spends its time, has no file.
		image := make([]byte, mapped.end-mapped.start)
		if _, err := s.memory.ReadAt(image, int64(mapped.start)); err != nil {
			return &module{}
		}
		s.modules.open(mapped.name, mapped.name).read(bytes.NewReader(image))
	}
	return s.modules.open(mapped.name, mapped.name)
}
