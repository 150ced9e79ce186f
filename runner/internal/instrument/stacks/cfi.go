package stacks

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// This file reads .eh_frame, which says for each instruction where its function has saved
// the caller's registers. Compilers write it without being asked, and strip keeps it.

// cursor reads little-endian data, and gives zeros past its end.
type cursor struct {
	data []byte
	// address is where the rest of the data is loaded.
	address uint64
}

func (c *cursor) take(size uint64) cursor {
	size = min(size, uint64(len(c.data)))
	taken := cursor{c.data[:size], c.address}
	c.data, c.address = c.data[size:], c.address+size
	return taken
}

func (c *cursor) fixed(size uint64) uint64 {
	var padded [8]byte
	copy(padded[:], c.take(size).data)
	return binary.LittleEndian.Uint64(padded[:])
}

func (c *cursor) unsigned() uint64 {
	value, size := binary.Uvarint(c.data)
	c.take(uint64(max(size, 1)))
	return value
}

func (c *cursor) signed() uint64 {
	start := c.address
	value := c.unsigned()
	unused := 64 - min(64, 7*(c.address-start))
	return uint64(int64(value<<unused) >> unused)
}

func (c *cursor) pointer(encoding, wordSize uint64) (value uint64) {
	if encoding&0x70 == 0x10 {
		value = c.address
	}
	switch encoding & 0xf {
	case 0:
		return value + c.fixed(wordSize)
	case 0x3, 0xb:
		return value + uint64(int32(c.fixed(4)))
	}
	return value + c.fixed(8)
}

// common is what several functions' entries share.
type common struct {
	codeStep, dataStep, returnColumn, encoding uint64
	hasExtra, isSignal                         bool
	program                                    cursor
}

// entry describes one function.
type entry struct {
	*common
	start, end uint64
	program    cursor
}

func readEntries(section cursor, wordSize uint64) (entries []entry) {
	commons := map[uint64]*common{}
	for len(section.data) > 0 {
		start := section.address
		body := section.take(section.fixed(4))
		if back := body.fixed(4); back == 0 {
			commons[start] = readCommon(body, wordSize)
		} else if shared := commons[start+4-back]; shared != nil {
			first := body.pointer(shared.encoding, wordSize)
			end := first + body.pointer(shared.encoding&0xf, wordSize)
			if shared.hasExtra {
				body.take(body.unsigned())
			}
			entries = append(entries, entry{shared, first, end, body})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.start, b.start) })
	return entries
}

func readCommon(body cursor, wordSize uint64) *common {
	body.take(1)
	letters := body.take(uint64(slices.Index(body.data, 0) + 1)).data
	c := &common{codeStep: body.unsigned(), dataStep: body.signed(), returnColumn: body.unsigned()}
	var extra cursor
	for _, letter := range letters {
		switch letter {
		case 'z':
			c.hasExtra, extra = true, body.take(body.unsigned())
		case 'L':
			extra.take(1)
		case 'P':
			extra.pointer(extra.fixed(1), wordSize)
		case 'R':
			c.encoding = extra.fixed(1)
		case 'S':
			c.isSignal = true
		}
	}
	c.program = body
	return c
}

// rule finds a value from the frame's address, a register or an expression. The zero rule leaves it as it is.
type rule struct {
	sort             ruleSort
	register, offset uint64
	expression       cursor
}

type ruleSort int

const (
	undefined ruleSort = iota + 1
	savedAtOffset
	inRegister
	savedAtExpression
	isExpression
)

// columns counts the registers that matter: arm64 has the most.
const columns = 33

// row holds the rules at one instruction.
type row struct {
	frame     rule
	registers [columns + 1]rule
}

func (r *row) column(register uint64) *rule { return &r.registers[min(register, columns)] }

// rowAt runs the entry's program up to an address.
func (e entry) rowAt(address uint64) (now row) {
	var initial row
	var remembered []row
	for _, program := range []cursor{e.common.program, e.program} {
		initial = now
		for at := e.start; len(program.data) > 0 && at <= address; {
			switch op := program.fixed(1); {
			case op>>6 == 1:
				at += op & 63 * e.codeStep
			case op>>6 == 2:
				*now.column(op & 63) = rule{sort: savedAtOffset, offset: program.unsigned() * e.dataStep}
			case op>>6 == 3:
				*now.column(op & 63) = *initial.column(op & 63)
			case op >= 2 && op <= 4:
				at += program.fixed(1<<(op-2)) * e.codeStep
			case op == 0x6:
				register := program.unsigned()
				*now.column(register) = *initial.column(register)
			case op == 0xa:
				remembered = append(remembered, now)
			case op == 0xb && len(remembered) > 0:
				now, remembered = remembered[len(remembered)-1], remembered[:len(remembered)-1]
			default:
				now.apply(op, &program, e.dataStep)
			}
		}
	}
	return now
}

// apply carries out an instruction that sets one rule. The numbers are DWARF's DW_CFA.
func (r *row) apply(op uint64, program *cursor, dataStep uint64) {
	var target *rule
	if slices.Contains([]uint64{0x5, 0x7, 0x8, 0x9, 0x10, 0x11, 0x16}, op) {
		target = r.column(program.unsigned())
	}
	switch op {
	case 0x5:
		*target = rule{sort: savedAtOffset, offset: program.unsigned() * dataStep}
	case 0x11:
		*target = rule{sort: savedAtOffset, offset: program.signed() * dataStep}
	case 0x7:
		*target = rule{sort: undefined}
	case 0x8:
		*target = rule{}
	case 0x9:
		*target = rule{sort: inRegister, register: program.unsigned()}
	case 0x10:
		*target = rule{sort: savedAtExpression, expression: program.take(program.unsigned())}
	case 0x16:
		*target = rule{sort: isExpression, expression: program.take(program.unsigned())}
	case 0xc:
		r.frame = rule{sort: inRegister, register: program.unsigned(), offset: program.unsigned()}
	case 0xd:
		r.frame.sort, r.frame.register = inRegister, program.unsigned()
	case 0xe:
		r.frame.offset = program.unsigned()
	case 0xf:
		r.frame = rule{sort: isExpression, expression: program.take(program.unsigned())}
	case 0x2e:
		program.unsigned()
	}
}

type registers [columns + 1]uint64

// value is 0 where it cannot be found.
func (r rule) value(frame uint64, known *registers, read func(uint64) uint64) uint64 {
	switch r.sort {
	case savedAtOffset:
		return read(frame + r.offset)
	case inRegister:
		return known[min(r.register, columns)] + r.offset
	case savedAtExpression:
		return read(evaluate(r.expression, known, read))
	case isExpression:
		return evaluate(r.expression, known, read)
	}
	return 0
}

// evaluate knows the expressions of signal frames and realigned stacks: a register with an offset, and what is stored there.
func evaluate(expression cursor, known *registers, read func(uint64) uint64) (value uint64) {
	for len(expression.data) > 0 {
		switch op := expression.fixed(1); {
		case op >= 0x70 && op < 0x90:
			value = known[op-0x70] + expression.signed()
		case op == 0x6:
			value = read(value)
		case op == 0x23:
			value += expression.unsigned()
		default:
			return 0
		}
	}
	return value
}
