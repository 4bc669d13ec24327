package eval

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// Return is the mean of an agent's rewards in a game, with its 95% interval.
type Return struct {
	Mean float64 `json:"mean"`
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// returns takes the games of a seed as one sample. Seeds must arrive one after another.
type returns struct {
	seed      int
	open, all moments
}

func (r *returns) add(seed int, earned float64) {
	if seed != r.seed {
		r.close()
	}
	r.seed = seed
	r.open.add(earned, 1)
}

func (r *returns) close() {
	if r.open.weight > 0 {
		r.all.add(r.open.mean(), 1)
	}
	r.open = moments{}
}

// estimate is nil without two seeds.
func (r *returns) estimate() *Return {
	r.close()
	mean, seeds := r.all.mean(), r.all.weight
	if seeds < 2 {
		return nil
	}
	reach := distuv.StudentsT{Sigma: math.Sqrt(r.all.scatter() / (seeds - 1) / seeds), Nu: seeds - 1}.Quantile(1 - miss/2)
	return &Return{mean, mean - reach, mean + reach}
}
