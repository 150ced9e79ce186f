// Package pairwise chooses a few rows of a matrix so that every two values
// that can appear together do so at least once.
//
// A row holds one value index per axis. Rows are built greedily, each around a
// pair that is still open, and the full product is never walked. The choice is
// committed to users' repositories, so it uses integers and its own random
// numbers alone: neither the machine nor Go's version can change it.
package pairwise

import (
	"cmp"
	"slices"
)

// Unassigned marks an axis that has no value yet in a partial row.
const Unassigned = -1

// MaxPairs is the most pairs that a caller should ask Cover for. Its memory
// and time grow with their number.
const MaxPairs = 200_000

const (
	// candidates is how many rows compete for each place.
	candidates = 4
	// A small matrix is covered several times over, and the shortest cover
	// wins. The attempts together cover about effort pairs.
	effort       = 8000
	mostAttempts = 64
)

// Pairs counts the pairs of values in a matrix, feasible or not.
func Pairs(sizes []int) int {
	pairs, earlier := 0, 0
	for _, size := range sizes {
		pairs += earlier * size
		earlier += size
	}
	return pairs
}

// Cover returns sorted rows that hold every feasible pair. A pair is feasible
// when some whole row that allowed accepts holds it.
//
// allowed is given partial rows too, and must return false only when the
// assigned values already break a rule. It must not keep or change the row.
// Rules can encode any puzzle, so the search is bounded: a pair that it cannot
// place within the bound counts as infeasible.
//
// Cover fails, and as early as it can, when it needs more than most rows.
func Cover(sizes []int, allowed func(row []int) bool, most int) (cover [][]int, ok bool) {
	if len(sizes) == 1 {
		cover = eachValue(sizes[0], allowed)
		return cover, len(cover) <= most
	}
	search := newSearch(sizes, allowed)
	feasible := newPairSet(sizes)
	for attempt := range min(max(effort/max(Pairs(sizes), 1), 1), mostAttempts) {
		b := builder{search: search, feasible: feasible, open: feasible.clone(), attempt: attempt, random: random(attempt)}
		rows, ok := b.rows(most)
		if !ok {
			return nil, false
		}
		if rows = withoutRedundant(sizes, rows); attempt == 0 || len(rows) < len(cover) {
			cover = rows
		}
	}
	slices.SortFunc(cover, slices.Compare)
	return cover, len(cover) <= most
}

func eachValue(size int, allowed func(row []int) bool) [][]int {
	var rows [][]int
	for value := range size {
		if row := []int{value}; allowed(row) {
			rows = append(rows, row)
		}
	}
	return rows
}

// builder makes one cover.
type builder struct {
	*search
	feasible *pairSet // the pairs not known to be infeasible, shared by all attempts
	open     *pairSet // those of them that no row holds yet
	attempt  int
	random   random
}

// rows gives up when two axes alone have more than most pairs, as no row holds two of those.
func (b *builder) rows(most int) (rows [][]int, ok bool) {
	held := make([]int, len(b.sizes)*len(b.sizes))
	for b.open.count > 0 {
		seed := b.open.busiest()
		row := b.bestRow(seed)
		if row == nil {
			b.open.remove(seed)
			b.feasible.remove(seed)
			continue
		}
		for p := range pairsOf(row) {
			if b.open.has[b.open.of(p)] {
				axes := p.a.axis*len(row) + p.b.axis
				if held[axes]++; held[axes] > most {
					return nil, false
				}
			}
			b.open.remove(p)
		}
		rows = append(rows, row)
	}
	return rows, true
}

// bestRow returns a row that holds seed and closes many pairs, or nil if none holds it.
func (b *builder) bestRow(seed pair) []int {
	var best []int
	most := 0
	for range candidates {
		row, free := b.around(seed)
		if !b.complete(row, free, b.ranked) {
			break
		}
		b.improve(row, free)
		if closed := b.open.heldBy(row); closed > most {
			best, most = row, closed
		}
	}
	return best
}

// around returns the partial row of a pair, and its other axes in random order.
func (b *builder) around(seed pair) (row, free []int) {
	row = slices.Repeat([]int{Unassigned}, len(b.sizes))
	row[seed.a.axis], row[seed.b.axis] = seed.a.index, seed.b.index
	for axis, index := range row {
		if index == Unassigned {
			free = slices.Insert(free, b.random.below(len(free)+1), axis)
		}
	}
	return row, free
}

// ranked lists an axis's values, first those that close the most pairs in
// this row. Ties go to the value with the most pairs left to close in even
// attempts, which suits large matrices, and to chance in odd ones.
func (b *builder) ranked(row []int, axis int) []int {
	size := b.sizes[axis]
	indexes, gains := make([]int, size), make([]int, size)
	start := b.random.below(size)
	for index := range size {
		indexes[index] = (start + index) % size
		gains[index] = b.open.joining(row, value{axis, index})
	}
	left := b.open.degrees(axis)
	slices.SortStableFunc(indexes, func(x, y int) int {
		return cmp.Or(gains[y]-gains[x], (left[y]-left[x])*(1-b.attempt%2))
	})
	return indexes
}

// improve changes one value of a whole row at a time, while that closes more pairs.
func (b *builder) improve(row, free []int) {
	for improved := true; improved; {
		improved = false
		for _, axis := range free {
			gain := b.open.joining(row, value{axis, row[axis]})
			for index := range b.sizes[axis] {
				other := b.open.joining(row, value{axis, index})
				if other <= gain {
					continue
				}
				previous := row[axis]
				if row[axis] = index; b.allowed(row) {
					gain, improved = other, true
				} else {
					row[axis] = previous
				}
			}
		}
	}
}

// withoutRedundant drops each row whose pairs later rows came to hold as well.
func withoutRedundant(sizes []int, rows [][]int) [][]int {
	numbering := newNumbering(sizes)
	holders := make([]int, Pairs(sizes))
	count := func(row []int, change int) {
		for p := range pairsOf(row) {
			holders[numbering.of(p)] += change
		}
	}
	for _, row := range rows {
		count(row, 1)
	}
	return slices.DeleteFunc(rows, func(row []int) bool {
		for p := range pairsOf(row) {
			if holders[numbering.of(p)] == 1 {
				return false
			}
		}
		count(row, -1)
		return true
	})
}

// random is a linear congruential generator, with Knuth's constants.
type random uint64

func (r *random) below(n int) int {
	*r = *r*6364136223846793005 + 1442695040888963407
	return int(*r>>33) % n
}
