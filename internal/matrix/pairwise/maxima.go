package pairwise

import "math/bits"

// maxima finds the largest of many numbers without reading them all. It is a
// binary tree in which node n holds the larger of 2n and 2n+1, and whose
// leaves, the second half, are the numbers.
type maxima []int

func newMaxima(numbers []int) maxima {
	m := make(maxima, 2<<bits.Len(uint(len(numbers))))
	copy(m.numbers(), numbers)
	for node := len(m)/2 - 1; node > 0; node-- {
		m[node] = max(m[2*node], m[2*node+1])
	}
	return m
}

func (m maxima) numbers() []int { return m[len(m)/2:] }

func (m maxima) decrease(place int) {
	node := len(m)/2 + place
	for m[node]--; node > 1 && m[node/2] > max(m[node], m[node^1]); node /= 2 {
		m[node/2]--
	}
}

// largest is the first place of the largest eligible number above zero, outside the places skipFrom..skipTo.
func (m maxima) largest(skipFrom, skipTo int, eligible func(place int) bool) (best int) {
	most := 0
	var search func(node, from, count int)
	search = func(node, from, count int) {
		switch half := count / 2; {
		case m[node] < most, m[node] == most && from >= best, from >= skipFrom && from+count <= skipTo:
		case count == 1:
			if eligible(from) {
				best, most = from, m[node]
			}
		case m[2*node] >= m[2*node+1]:
			search(2*node, from, half)
			search(2*node+1, from+half, half)
		default:
			search(2*node+1, from+half, half)
			search(2*node, from, half)
		}
	}
	search(1, 0, len(m)/2)
	return best
}
