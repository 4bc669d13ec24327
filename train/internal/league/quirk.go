package league

import (
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
)

// quirk is an offset to each of an opponent's inputs, for a whole game, which gives it habits that
// self-play would have trained away. Without those the learner has no reason to notice a habit
// and punish it, and so lets weaker players off lightly.
type quirk struct{ features, scalars []float32 }

func (q *quirk) draw(layout *env.Layout, seed uint64, size float32) {
	random := rng.Stream(seed)
	fill := func(offsets []float32, count int) []float32 {
		for offsets = offsets[:0]; len(offsets) < count; {
			offsets = append(offsets, size*(float32(2*random.Float32())-1))
		}
		return offsets
	}
	q.features, q.scalars = fill(q.features, layout.Shape[len(layout.Shape)-1]), fill(q.scalars, layout.Scalars())
}

func (q *quirk) distort(obs env.Observation) {
	for rest := obs.Features; len(rest) > 0; rest = rest[len(q.features):] {
		for i, offset := range q.features {
			rest[i] += offset
		}
	}
	for i, offset := range q.scalars {
		obs.Scalars[i] += offset
	}
}
