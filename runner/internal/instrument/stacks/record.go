package stacks

import (
	"io"
	"os"
	"path/filepath"

	"example.com/specc/runner/internal/files/disk"
)

// The names of the recorder's files start with these.
const (
	crashed  = "crashed-"
	forked   = "forked-" // a crash in a child that has not started a program of its own
	panicked = "panicked-"
	underGo  = "go-" // a signal that Go's own handler got next
	asked    = "asked-"
)

const (
	// keptSuffix marks the link to a record's program.
	keptSuffix = ".program"
	// question is the value of a signal that asks a thread for a record.
	question = 0x5bec
	pageSize = 4096
)

// The sorts of piece in a record. Any other number is the address of a page.
const (
	factsPiece = iota + 1
	programPiece
	mapsPiece
	lastPiece
)

// record is what the recorder has written of one thread.
type record struct {
	space
	start
	process, thread, caught int
	signal, code            int
	address                 uint64
	whole                   bool
}

type pages map[int64][]byte

func (p pages) ReadAt(into []byte, address int64) (int, error) {
	page, offset := p[address&-pageSize], int(address&(pageSize-1))
	if offset+len(into) > len(page) {
		return 0, io.EOF
	}
	return copy(into, page[offset:]), nil
}

// readRecord reads as much as there is, since the process may have been killed meanwhile.
func readRecord(data []byte) *record {
	r, memory, maps := &record{}, pages{}, []byte(nil)
	for file := (cursor{data: data}); len(file.data) > 0; {
		switch tag, piece := file.fixed(8), file.take(file.fixed(8)); tag {
		case factsPiece:
			for _, fact := range []*int{&r.process, &r.thread, &r.caught, &r.signal, &r.code} {
				*fact = int(piece.fixed(8))
			}
			r.address, r.start = piece.fixed(8), start{piece.fixed(8), piece.fixed(8), piece.fixed(8), piece.fixed(8)}
		case programPiece:
			r.program = string(piece.data)
		case mapsPiece:
			maps = append(maps, piece.data...)
		case lastPiece:
			r.whole = true
		default:
			memory[int64(tag)] = piece.data
		}
	}
	r.memory, r.mappings = memory, readMappings(string(maps))
	return r
}

// loadRecord is nil for a file that has no stack in it.
func loadRecord(path string, known modules) *record {
	data, _ := os.ReadFile(path) // it is then empty
	r := readRecord(data)
	if r.modules = known; len(r.mappings) == 0 || filepath.Ext(path) == keptSuffix {
		return nil
	}
	now, _ := os.Stat(r.program)
	if then, err := os.Stat(path + keptSuffix); err == nil && (!disk.Exists(r.program) || !os.SameFile(now, then)) {
		r.kept = path + keptSuffix
	}
	return r
}
