package trend

import (
	"math"
	"slices"

	"example.com/specc/runner/internal/result"
)

const (
	fewestPairs = 5
	// smallestStep keeps exact counts from stepping at every push.
	smallestStep = 0.01
	// stepScore is how many standard errors make a step. Noise gets so far in one of 37,000 pushes.
	stepScore = 4.2
	// plainStep needs no score, if the run's own interval is beyond it. That one stands many more outliers.
	plainStep = 0.05
	// manyPushes is enough that most of them will have changed nothing.
	manyPushes = 20
)

// measurement is a run's estimate of a change since the commit after. Its zero value is none.
type measurement struct {
	after string
	mean  float64
	// scatter is the variance of one pair, estimated with so many degrees of freedom, and weight turns it into the mean's.
	scatter, freedom, weight float64
	// zero says that one side, and only one, measured zero.
	zero bool
	// least is how far the run's own interval stays from no change.
	least float64
}

func (m measurement) variance() float64 { return m.scatter * m.weight }

func (m measurement) minus(earlier measurement, commit string) measurement {
	return measurement{commit, m.mean - earlier.mean, (m.scatter + earlier.scatter) / 2, m.freedom + earlier.freedom, m.weight + earlier.weight, m.zero != earlier.zero, 0}
}

// measure trims a tenth of the pairs at each end, as in Yuen's test. A median would
// shrug off more outliers, and would need half as many pairs again to see the same step.
func measure(row *result.Bench) measurement {
	if row == nil {
		return measurement{}
	}
	logs := make([]float64, 0, result.MostRatios)
	for _, ratio := range row.Ratios {
		logs = append(logs, math.Log(ratio))
	}
	slices.Sort(logs)
	kept := logs[len(logs)/10 : len(logs)-len(logs)/10]
	mean, _ := moments(kept)
	for i := range len(logs) / 10 {
		logs[i], logs[len(logs)-1-i] = kept[0], kept[len(kept)-1]
	}
	_, clipped := moments(logs)
	var least float64
	if row.Low != nil && row.High != nil {
		least = max(0, math.Log1p(*row.Low), -math.Log1p(*row.High))
	}
	all, middle := float64(len(logs)), float64(len(kept))
	return measurement{row.Against, mean, clipped * (all - 1) * all / (middle * (middle - 1)), middle - 1, 1 / all, row.OneSideIsZero(), least}
}

func moments(values []float64) (mean, variance float64) {
	for _, value := range values {
		mean += value
	}
	mean /= float64(len(values))
	for _, value := range values {
		variance += (value - mean) * (value - mean)
	}
	return mean, variance / float64(len(values)-1)
}

// noise is what all links of a series say of any one of them. Twenty pairs alone tell
// their own scatter too roughly for a test that is repeated at every push.
type noise struct {
	// scatter is the usual one, and is worth so many degrees of freedom: few where machines differ in it.
	scatter, freedom float64
	// bias is what a push that changes nothing usually measures.
	bias float64
	// excess is how many times more the links vary than their pairs explain, as from a new layout of the code.
	excess float64
}

func noiseOf(all []measurement) noise {
	links := slices.DeleteFunc(slices.Clone(all), func(m measurement) bool { return m.after == "" })
	n := noise{excess: 1}
	if len(links) == 0 {
		return n
	}
	n.scatter, n.freedom = usualScatter(links)
	means := make([]float64, len(links))
	for i, link := range links {
		means[i] = link.mean
	}
	if n.bias = middle(means); len(links) < manyPushes && math.Abs(n.bias) >= smallestStep {
		n.bias = 0 // a few pushes may all be steps
	}
	if len(links) >= manyPushes {
		n.excess = n.excessOf(links)
	}
	return n
}

// usualScatter is the prior of Smyth's moderated t-test, fitted to the logarithms of the scatters.
func usualScatter(links []measurement) (scatter, freedom float64) {
	var logs []float64
	var byChance, pooled float64
	for _, link := range links {
		if link.scatter > 0 {
			logs, byChance, pooled = append(logs, math.Log(link.scatter)+1/link.freedom), byChance+2/(link.freedom-1), pooled+link.freedom
		}
	}
	count := float64(len(logs))
	if count < 5 {
		return 0, 0
	}
	mean, variance := moments(logs)
	freedom = pooled
	if unexplained := variance - byChance/count*(1+2*math.Sqrt(2/count)); unexplained > 0 {
		freedom = min(freedom, 2/unexplained+1)
	}
	// Few links cannot show that the machines agree.
	freedom = min(freedom, 4*count)
	return math.Exp(mean - 1/freedom), freedom
}

// excessOf is the scale of the links' scores, less what chance adds to it. Steps do not count.
func (n noise) excessOf(links []measurement) float64 {
	var scores []float64
	for _, link := range links {
		if spread, _ := n.spread(link); spread > 0 {
			scores = append(scores, math.Abs(link.mean-n.bias)/spread)
		}
	}
	if len(scores) < manyPushes {
		return 1
	}
	limit := 3.5 * middle(scores) / 0.6745
	scores = slices.DeleteFunc(scores, func(score float64) bool { return score > limit })
	var squares float64
	for _, score := range scores {
		squares += score * score
	}
	count := float64(len(scores))
	scale, chance := math.Sqrt(squares/count), 2/math.Sqrt(2*count)
	// Beyond chance the whole of it is believed, by degrees.
	return max(1, min(scale, 1+3*(scale-1-chance)))
}

func (n noise) spread(link measurement) (standardError, freedom float64) {
	freedom = n.freedom + link.freedom
	return n.excess * math.Sqrt(link.weight*(n.scatter*n.freedom+link.scatter*link.freedom)/freedom), freedom
}

// judge gives a link's change without the bias, and its standard error.
func (n noise) judge(link measurement) (change, spread float64, isStep bool) {
	if link.after == "" {
		return 0, 0, false
	}
	spread, freedom := n.spread(link)
	change = link.mean - n.bias
	// Student's quantile, by its series in 1/freedom.
	const z2 = stepScore * stepScore
	score := stepScore * (1 + (z2+1)/(4*freedom) + (5*z2*z2+16*z2+3)/(96*freedom*freedom) + (3*z2*z2*z2+19*z2*z2)/(384*freedom*freedom*freedom))
	large := min(math.Abs(change), math.Abs(link.mean)) >= math.Log1p(smallestStep)-1e-4 && change*link.mean > 0
	return change, spread, large && (math.Abs(change) > score*spread || link.least-math.Abs(n.bias) > n.excess*plainStep)
}

// middle is the median, and of two candidates the one nearer to zero.
func middle(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	low, high := sorted[(len(sorted)-1)/2], sorted[len(sorted)/2]
	return min(max(0, low), high)
}
