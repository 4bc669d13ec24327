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

// returnOf is the mean over an agent's seats, if the game has rewards of its own.
func (g Game) returnOf(agent int) (earned float64, found bool) {
	var seats moments
	for _, seat := range g.Seats {
		if seat.Agent == agent && seat.Return != nil {
			seats.add(*seat.Return, 1)
		}
	}
	return seats.mean(), seats.weight > 0
}

// asReturn ends a series whose values have no bounds. It is nil without two different seeds.
func (s *series) asReturn() *Return {
	s.closeSeed()
	seeds, scatter := s.effective()
	if s.all.weight == 0 || seeds <= 1 {
		return nil
	}
	mean := s.all.mean()
	reach := distuv.StudentsT{Sigma: math.Sqrt(scatter / (seeds - 1) / seeds), Nu: max(seeds-1, 1)}.Quantile(1 - miss/2)
	return &Return{mean, mean - reach, mean + reach}
}
