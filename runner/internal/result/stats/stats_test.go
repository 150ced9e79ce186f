package stats

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
)

func counting(n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = float64(n - i)
	}
	return values
}

func TestQuantiles(t *testing.T) {
	assert.Equal(t, 2.5, Median(counting(4)))
	assert.Equal(t, 1.0, Median(counting(1)))
	assert.Equal(t, 4.0, Quantile(counting(5), 0.75))
}

func TestFixedMatchesTheSignTestsTable(t *testing.T) {
	assert.False(t, Fixed(counting(5), 0.05).Bounded)
	assert.Equal(t, Estimate{3.5, 1, 6, true}, Fixed(counting(6), 0.05))
	assert.Equal(t, Estimate{10.5, 6, 15, true}, Fixed(counting(20), 0.05))
	assert.Equal(t, Estimate{50.5, 40, 61, true}, Fixed(counting(100), 0.05))
}

func TestSequentialMinimum(t *testing.T) {
	assert.Equal(t, 11, SequentialMinimum(0.01))
	assert.False(t, Sequential(counting(10), 0.01).Bounded)
	assert.Equal(t, Estimate{6, 1, 11, true}, Sequential(counting(11), 0.01))
}

func TestOnlySequentialSurvivesALookAfterEveryValue(t *testing.T) {
	const streams, alpha = 300, 0.1
	everMisses := func(estimate func([]float64, float64) Estimate) (share float64) {
		random := rand.New(rand.NewPCG(1, 2))
		for range streams {
			var values []float64
			for range 100 {
				values = append(values, random.NormFloat64()/random.NormFloat64())
				if e := estimate(values, alpha); e.Bounded && (e.Low > 0 || e.High < 0) {
					share += 1.0 / streams
					break
				}
			}
		}
		return share
	}
	assert.Less(t, everMisses(Sequential), alpha)
	assert.Greater(t, everMisses(Fixed), 2*alpha)
}
