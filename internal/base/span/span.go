// Package span lists the values of a sweep's range.
package span

import (
	"fmt"
	"math"
	"strconv"
)

// MaxValues is the most values that a range may have.
const MaxValues = 10_000

// Key is a key of a range.
type Key string

// The keys.
const (
	From   Key = "from"
	To     Key = "to"
	Factor Key = "factor"
	Step   Key = "step"
)

// Span is the keys that a range has. With neither a factor nor a step it counts in ones.
type Span map[Key]float64

// Fault is why a range has no values. Key is empty when no one key is to blame.
type Fault struct {
	Key     Key
	message string
}

func (f *Fault) Error() string { return f.message }

func faultf(key Key, format string, args ...any) *Fault {
	return &Fault{key, fmt.Sprintf(format, args...)}
}

// Values lists the range, in decimal.
func (s Span) Values() (values []string, _ *Fault) {
	nth, fault := s.progression()
	if fault != nil {
		return nil, fault
	}
	if s[To] < s[From] {
		return nil, faultf("", "the range is empty: from (%s) is above to (%s)", text(s[From]), text(s[To]))
	}
	if nth(MaxValues) <= s[To] {
		return nil, faultf("", "the range is over the limit of 10,000 sweep points")
	}
	for i := 0.0; nth(i) <= s[To]; i++ {
		values = append(values, text(nth(i)))
	}
	return values, nil
}

// Check finds the faults that do not depend on a key which is still unknown, and so left out.
func (s Span) Check() *Fault {
	_, fault := s.progression()
	return fault
}

func (s Span) progression() (nth func(i float64) float64, _ *Fault) {
	from, starts := s[From]
	factor, multiplies := s[Factor]
	step, adds := s[Step]
	if !adds {
		step = 1
	}
	switch {
	case multiplies && adds:
		return nil, faultf("", "a range takes a factor or a step, not both")
	case step <= 0:
		return nil, faultf(Step, "step must be above 0, not %s", text(step))
	case !multiplies:
		return func(i float64) float64 { return decimal(from+i*step, step) }, nil
	case factor <= 1:
		return nil, faultf(Factor, "factor must be above 1, not %s", text(factor))
	case starts && from <= 0:
		return nil, faultf(From, "from must be above 0 to be multiplied by a factor, not %s", text(from))
	}
	return func(i float64) float64 { return decimal(from*math.Pow(factor, i), from) }, nil
}

func text(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

// decimal rounds away the error of binary fractions, so that three steps of
// 0.1 make 0.3. It keeps twelve digits of the value or of scale, whichever is larger.
func decimal(value, scale float64) float64 {
	if value == math.Trunc(value) {
		return value
	}
	places := 11 - int(math.Floor(math.Log10(max(math.Abs(value), scale))))
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'f', max(places, 0), 64), 64)
	return rounded + 0 // adding zero turns -0 into 0
}
