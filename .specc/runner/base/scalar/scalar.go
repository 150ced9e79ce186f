// Package scalar reads the numbers, switches and durations of specc's keys.
//
// The compiler reads a literal with it, and the runner the value of an
// expression, so both mean the same by the same text.
package scalar

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Number reads a finite number in any of YAML's spellings, such as 2, 2.0, 2e0 or 0x2.
func Number(text string) (float64, bool) {
	text = strings.TrimSpace(text)
	if strings.Contains(text, "_") {
		return 0, false // Go's parsers would pass over it
	}
	if strings.HasPrefix(text, "0x") || strings.HasPrefix(text, "0o") {
		whole, err := strconv.ParseUint(text, 0, 64)
		return float64(whole), err == nil
	}
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil && !math.IsNaN(number) && !math.IsInf(number, 0)
}

// Count reads a whole number, zero or more.
func Count(text string) (int, bool) {
	number, ok := Number(text)
	if !ok || number < 0 || number != math.Trunc(number) || number >= math.MaxInt {
		return 0, false
	}
	return int(number), true
}

// Switch reads true or false. An empty text, which is what an unset variable gives, is off.
func Switch(text string) bool {
	return !slices.Contains([]string{"", "false", "0", "no", "off"}, strings.ToLower(strings.TrimSpace(text)))
}

// Duration reads 30s or 5m. A bare number is seconds.
func Duration(text string) (time.Duration, bool) {
	if seconds, ok := Number(text); ok {
		nanoseconds := seconds * float64(time.Second)
		return time.Duration(nanoseconds), seconds >= 0 && nanoseconds < math.MaxInt64
	}
	duration, err := time.ParseDuration(strings.TrimSpace(text))
	return duration, err == nil && duration >= 0
}

// Percent reads 80 or 2.5%, in percent.
func Percent(text string) (float64, bool) {
	percent, ok := Number(strings.TrimSuffix(strings.TrimSpace(text), "%"))
	return percent, ok && percent >= 0
}

// Size reads 512M, 1.5G or 1GiB, in bytes. Units are powers of 1024, as for mount and truncate.
func Size(text string) (int64, bool) {
	bytes, ok := Number(text)
	if !ok {
		text = strings.TrimSpace(text)
		number := strings.TrimRight(text, "KMGTkmgtiBb")
		unit := strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(text[len(number):]), "B"), "I")
		bytes, ok = Number(number)
		bytes *= map[string]float64{"": 1, "K": 1 << 10, "M": 1 << 20, "G": 1 << 30, "T": 1 << 40}[unit]
	}
	return int64(bytes), ok && bytes >= 1 && bytes < 1<<60
}
