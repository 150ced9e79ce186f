package stacks

import (
	"debug/elf"
	"encoding/binary"
	"os"
)

// start is the registers from which a stack can be followed. Only arm64 has link.
type start struct{ pc, sp, fp, link uint64 }

// processor has DWARF's numbers of those registers.
type processor struct{ wordSize, sp, fp, link uint64 }

var processors = map[elf.Machine]processor{
	elf.EM_X86_64:  {8, 7, 6, columns},
	elf.EM_386:     {4, 4, 5, columns},
	elf.EM_AARCH64: {8, 31, 29, 30},
}

const deepest = 512

// walk is a frame on the way down a stack.
type walk struct {
	*space
	processor
	known registers
	pc    uint64
	// exact says that the frame was interrupted. Otherwise pc lies after a call, maybe in the next line.
	exact bool
}

// unwind lists a thread's frames, innermost first.
func (s *space) unwind(from start) (frames []place) {
	cpu, known := processors[s.moduleOf(mapping{name: s.program}).machine]
	if !known {
		return nil
	}
	w := walk{space: s, processor: cpu, pc: from.pc, exact: true}
	w.known[w.sp], w.known[w.fp], w.known[w.link] = from.sp, from.fp, from.link
	for len(frames) < deepest {
		here := s.locate(w.pc)
		if !w.exact {
			here = s.locate(w.pc - 1)
		}
		frames = append(frames, here)
		if stepped, last := w.step(here); last || !stepped && !w.search() {
			break
		}
	}
	return frames
}

func (w *walk) read(address uint64) uint64 {
	var word [8]byte
	_, _ = w.memory.ReadAt(word[:w.wordSize], int64(address)) // what is not there reads as 0
	return binary.LittleEndian.Uint64(word[:])
}

// code takes off the signature that arm64 may put on a return address.
func code(address uint64) uint64 { return address & (1<<48 - 1) }

// step goes to the caller by the module's tables.
func (w *walk) step(here place) (stepped, last bool) {
	described, ok := here.entry()
	if !ok {
		return false, false
	}
	rules := described.rowAt(here.address)
	if rules.column(described.returnColumn).sort == undefined {
		return false, true
	}
	frame, next := rules.frame.value(0, &w.known, w.read), w.known
	next[w.sp] = frame
	for register, rule := range rules.registers[:columns] {
		if rule.sort != 0 {
			next[register] = rule.value(frame, &w.known, w.read)
		}
	}
	pc := code(next[min(described.returnColumn, columns)])
	if !described.isSignal && (w.locate(pc).module == nil || frame < w.known[w.sp] || frame == w.known[w.sp] && !w.exact) {
		return false, false
	}
	w.known, w.pc, w.exact = next, pc, described.isSignal
	return true, false
}

// search takes the nearest return address on the stack. It gets past a call through a
// null pointer, a smashed frame, and code without tables, such as musl's or a JIT's.
func (w *walk) search() bool {
	if link := code(w.known[w.link]); w.exact && w.followsCall(link) {
		w.pc, w.exact = link, false
		return true
	}
	at := w.known[w.sp]
	if w.link != columns {
		at = max(at, w.known[w.fp]) // arm64 saves the return address beside the frame pointer
	}
	for end := at + 4096*w.wordSize; at < end; at += w.wordSize {
		if pc := code(w.read(at)); w.followsCall(pc) {
			if w.known[w.fp] == at-w.wordSize {
				w.known[w.fp] = w.read(at - w.wordSize)
			}
			w.known[w.sp], w.pc, w.exact = at+w.wordSize, pc, false
			return true
		}
	}
	return false
}

// followsCall tells a return address from a pointer to a function.
func (w *walk) followsCall(pc uint64) bool {
	caller := w.locate(pc - 1)
	if _, described := caller.entry(); !described {
		return false
	}
	file, err := os.Open(caller.file)
	if err != nil {
		return false
	}
	defer file.Close()
	var before [7]byte
	for _, segment := range caller.code {
		if offset := caller.address - segment.Vaddr; offset < segment.Filesz {
			_, _ = file.ReadAt(before[:], int64(segment.Off+offset)-6) // zeros are no call
		}
	}
	if w.link != columns {
		return before[6]&0xfc == 0x94 || before[6]&0xfe == 0xd6 && before[5] == 0x3f // bl, blr
	}
	indirect := func(size int) bool { return before[7-size] == 0xff && before[8-size]&0x38 == 0x10 }
	return before[2] == 0xe8 || indirect(2) || indirect(3) || indirect(4) || indirect(6) || indirect(7)
}
