package policy

import (
	"math"
	"slices"
	"testing"

	"github.com/salvo/salvo/internal/rng"
)

// guidedLoss is the plain form of the terms for labels, an anchor, a barrier and values by unit.
func (o oracle) guidedLoss(anchor oracle, s Samples, rows []int32, loss Loss) (total float64) {
	for _, row := range rows {
		obs := s.Obs.Observation(int(row))
		logProbs, _ := o.seat(obs)
		held, _ := anchor.seat(obs)
		outputs := o.outputs(obs)
		for unit := range o.layout.Units {
			own, place := logProbs[unit], int(row)*o.layout.Units+unit
			if own == nil {
				continue
			}
			if label := s.Labels[place]; label >= 0 {
				total -= float64(loss.Imitation) * own[label]
			}
			legal := slices.DeleteFunc(slices.Clone(own), func(logProb float64) bool { return math.IsInf(logProb, -1) })
			for _, logProb := range legal {
				total -= float64(loss.Barrier) * logProb / float64(len(legal))
			}
			for action, wanted := range held[unit] {
				if !math.IsInf(wanted, -1) {
					total += float64(loss.AnchorWeight) * math.Exp(wanted) * (wanted - own[action])
				}
			}
			_, value := o.unit(outputs, unit)
			total += float64(loss.Value) * math.Pow(value-float64(s.Returns[place]), 2) / 2
			total -= float64(s.Advantages[place]) * math.Exp(own[s.Actions[place]]-float64(s.LogProbs[place]))
		}
	}
	return float64(loss.Scale) * total
}

func TestGuidedGradientAgreesWithFiniteDifferences(t *testing.T) {
	eachNetwork(t, 3, func(t *testing.T, tr *trial) {
		random, s, other := rng.New(3), tr.samples, *tr.Policy
		other.Weights = slices.Clone(tr.Weights)
		for i := range other.Weights {
			other.Weights[i] *= 0.5 + random.Float32()
		}
		s.ByUnit, s.Advantages, s.Returns = true, nil, nil
		s.Labels = must(tr.act(must(other.NewNetwork(tr.layout, 3)), tr.rows)).Actions
		for range s.Actions {
			s.Advantages, s.Returns = append(s.Advantages, random.Float32()-0.5), append(s.Returns, random.Float32())
		}
		s.Labels[0] = -1
		loss := Loss{Clip: 9, Value: 0.7, Barrier: 0.3, Imitation: 0.4, Anchor: must(other.NewNetwork(tr.layout, 3)), AnchorWeight: 1.3, Scale: 0.5}
		grad := make([]float32, len(tr.Weights))
		stats := must(tr.network.Gradient(s, tr.rows, loss, grad))

		o, anchor := oracle{tr.network.plan, widen(tr.Weights)}, oracle{tr.network.plan, widen(other.Weights)}
		tallied := loss
		tallied.Barrier = 0
		at, counted := o.guidedLoss(anchor, s, tr.rows, loss), o.guidedLoss(anchor, s, tr.rows, tallied)
		if sum := 0.5 * (stats.PolicyLoss + 0.7*stats.ValueLoss + 0.4*stats.ImitationLoss + 1.3*stats.AnchorKL); !near(sum, counted, 1e-4) {
			t.Errorf("the stats %+v add up to %g, want %g", stats, sum, counted)
		}
		for _, part := range o.parts() {
			for range 4 {
				const step = 1e-7
				i := part.Offset + (part.from+random.IntN(part.to-part.from))*part.Stride() + random.IntN(part.Out)
				o.weights[i] += step
				want := (o.guidedLoss(anchor, s, tr.rows, loss) - at) / step
				o.weights[i] -= step
				if !near(float64(grad[i]), want, 2e-4) {
					t.Errorf("%s, weight %d: gradient %g, finite difference %g", part.name, i, grad[i], want)
				}
			}
		}
	})
}

func TestTemperatureRaisesProbabilitiesToAPower(t *testing.T) {
	eachNetwork(t, 1, func(t *testing.T, tr *trial) {
		cold := *tr.Policy
		cold.Temperature = 0.5
		actions := tr.layout.Actions
		plain, got := make([]float32, tr.layout.Units*actions), make([]float32, tr.layout.Units*actions)
		must(tr.network.Probabilities(tr.samples.Obs, 0, plain))
		must(must(must(Decode(must(cold.Encode()))).NewNetwork(tr.layout, 1)).Probabilities(tr.samples.Obs, 0, got))
		for i, p := range plain {
			var total float32
			for _, other := range plain[i/actions*actions:][:actions] {
				total += other * other
			}
			if !near(float64(got[i]), float64(p*p/total), 1e-5) {
				t.Fatalf("probability %d went from %g to %g, want %g", i, p, got[i], p*p/total)
			}
		}
	})
}
