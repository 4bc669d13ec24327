package ppo

import (
	"slices"
	"testing"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
)

// A unit that is always its own heir, and earns what its seat does, is that seat.
func TestOneLastingUnitIsCreditedAsItsSeat(t *testing.T) {
	const rows, count, gamma, lambda = 3, 60, 0.9, 0.7
	random := rng.New(1)
	c := newUnitCredit(env.Layout{Form: env.Rows, Units: 1}, rows, count, 0)
	var steps []step
	for i := range count {
		s := step{row: int32(i % rows), reward: random.Float32(), value: random.Float32(), finalValue: random.Float32()}
		if random.IntN(4) == 0 {
			s.end = ending(1 + random.IntN(2))
		}
		steps, c.values[i], c.final[i] = append(steps, s), s.value, []float32{s.finalValue}
		c.credits, c.ends = append(c.credits, env.Credit{Reward: s.reward, Share: 1}), append(c.ends, i+1)
	}
	next := make([]future, rows)
	for row := range next {
		next[row].value = random.Float32()
		c.after[row].values = []float32{next[row].value}
	}
	want, got := make([]float32, 2*count), make([]float32, 2*count)
	gae(steps, next, gamma, lambda, want[:count], want[count:])
	c.gae(steps, discounts{gamma, lambda, 0.25, 0.75, 1}, got[:count], got[count:])
	if !slices.EqualFunc(got, want, func(a, b float32) bool { return max(a-b, b-a) < 1e-5 }) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestUnitsThatMergeShareTheirHeir(t *testing.T) {
	c := newUnitCredit(env.Layout{Form: env.Rows, Units: 3}, 1, 2, 0)
	c.credits = []env.Credit{
		{Unit: 0, Heir: 1, Share: 0.75}, {Unit: 1, Heir: 1, Share: 0.25}, {Unit: 2, Reward: -1, Heir: env.NoHeir},
		{Unit: 1, Reward: 8, Heir: 1, Share: 1},
	}
	c.ends = []int{3, 4}
	advantages, returns := make([]float32, 6), make([]float32, 6)
	c.gae([]step{{}, {end: terminated}}, discounts{gamma: 0.5, lambda: 1, own: 1}, advantages, returns)
	if want := []float32{3, 1, -1, 0, 8, 0}; !slices.Equal(returns, want) {
		t.Errorf("got %v, want %v", returns, want)
	}
}

func TestNeighboursShareAdvantagesRoundTheEdge(t *testing.T) {
	for wraps, want := range map[bool][]float32{true: {51, 0, 10, 0, 100.5}, false: {1, 0, 10, 0, 100}} {
		c := newUnitCredit(env.Layout{Form: env.CellUnits, Shape: []int{1, 5, 1}, Units: 5, Wraps: wraps}, 1, 1, 1)
		c.credits, c.ends = []env.Credit{{Unit: 0}, {Unit: 2}, {Unit: 4}, {Unit: 4}}, []int{4}
		advantages := []float32{1, 0, 10, 0, 100}
		if c.share(advantages, 0.5); !slices.Equal(advantages, want) {
			t.Errorf("wraps %v: got %v, want %v", wraps, advantages, want)
		}
	}
}
