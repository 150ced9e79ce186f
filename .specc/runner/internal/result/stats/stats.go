// Package stats estimates a median, with an interval that assumes nothing
// about the shape of the noise.
//
// Both intervals rest on one fact: each sample falls above or below the true
// median like a fair coin. Drift and outliers cannot change that for the
// ratio of two runs whose order was itself a coin toss.
package stats

import (
	"math"
	"slices"
)

// Estimate is a median. Bounded is false when the samples are too few for an interval.
type Estimate struct {
	Median, Low, High float64
	Bounded           bool
}

// Median is the middle of values, which must not be empty.
func Median(values []float64) float64 { return Quantile(values, 0.5) }

// Quantile interpolates between the two nearest values.
func Quantile(values []float64, fraction float64) float64 {
	return quantile(slices.Sorted(slices.Values(values)), fraction)
}

func quantile(sorted []float64, fraction float64) float64 {
	whole, part := math.Modf(fraction * float64(len(sorted)-1))
	below := sorted[int(whole)]
	if part == 0 {
		return below
	}
	return below + part*(sorted[int(whole)+1]-below)
}

// Fixed gives an interval that misses the median with a probability of at
// most alpha, if the number of values did not depend on them.
func Fixed(values []float64, alpha float64) Estimate {
	tail := 0.0
	return trim(values, func(n, k int) bool {
		tail += coinTosses(n, k)
		return 2*tail <= alpha
	})
}

// Sequential gives an interval that may be looked at after every new value:
// the probability that it ever misses the median is at most alpha.
//
// It is Robbins's confidence sequence. A coin of unknown bias shows k heads in
// n tosses with probability 1/(n+1). Divided by the probability for a fair
// coin, that is a martingale, which by Ville's inequality ever reaches 1/alpha
// with a probability of at most alpha.
func Sequential(values []float64, alpha float64) Estimate {
	return trim(values, func(n, k int) bool { return refutesFairCoin(n, k, alpha) })
}

// SequentialMinimum is how many values Sequential needs for an interval.
func SequentialMinimum(alpha float64) int {
	n := 1
	for !refutesFairCoin(n, 0, alpha) {
		n++
	}
	return n
}

func refutesFairCoin(n, k int, alpha float64) bool { return float64(n+1)*coinTosses(n, k) <= alpha }

// trim narrows the range of the values from both ends, for as long as it is
// implausible that just k of the n lie on one side of the median.
func trim(values []float64, implausible func(n, k int) bool) Estimate {
	sorted, n := slices.Sorted(slices.Values(values)), len(values)
	estimate := Estimate{Median: quantile(sorted, 0.5)}
	for k := 0; 2*k < n && implausible(n, k); k++ {
		estimate.Low, estimate.High, estimate.Bounded = sorted[k], sorted[n-1-k], true
	}
	return estimate
}

// coinTosses is the probability of k heads in n tosses of a fair coin.
func coinTosses(n, k int) float64 {
	logFactorial := func(n int) float64 {
		value, _ := math.Lgamma(float64(n + 1))
		return value
	}
	return math.Exp(logFactorial(n) - logFactorial(k) - logFactorial(n-k) - float64(n)*math.Ln2)
}
