package policy

import (
	"math"
	"slices"

	"github.com/salvo/salvo/env"
)

// oracle is the network and its loss in plain float64 loops, on every unit.
type oracle struct {
	*plan
	weights []float64
}

func widen(x []float32) []float64 {
	wide := make([]float64, len(x))
	for i := range x {
		wide[i] = float64(x[i])
	}
	return wide
}

func (o oracle) multiply(l layer, x []float64, rectify bool) []float64 {
	weights, stride := o.weights[l.Offset:], l.Stride()
	y := slices.Clone(weights[l.In*stride:][:l.Out])
	for in, input := range x[:l.In] {
		for out, weight := range weights[in*stride:][:l.Out] {
			y[out] += input * weight
		}
	}
	if rectify {
		for out := range y {
			y[out] = max(y[out], 0)
		}
	}
	return y
}

func means(rows [][]float64) []float64 {
	mean := make([]float64, len(rows[0]))
	for _, row := range rows {
		for i := range row {
			mean[i] += row[i] / float64(len(rows))
		}
	}
	return mean
}

func (o oracle) patch(cells [][]float64, cell, size int) (patch []float64) {
	height, width := o.layout.Shape[0], o.layout.Shape[1]
	for y := cell/width - size/2; y <= cell/width+size/2; y++ {
		for x := cell%width - size/2; x <= cell%width+size/2; x++ {
			if o.layout.Wraps || y >= 0 && y < height && x >= 0 && x < width {
				patch = append(patch, cells[(y+height)%height*width+(x+width)%width]...)
			} else {
				patch = append(patch, make([]float64, len(cells[0]))...)
			}
		}
	}
	return patch
}

// outputs has the head's row for each unit or cell.
func (o oracle) outputs(obs env.Observation) [][]float64 {
	rows, scalars := slices.Collect(slices.Chunk(widen(obs.Features), o.features())), widen(obs.Scalars)
	for _, l := range o.layers {
		if o.layout.Form == env.Board && l.size == 0 {
			rows = [][]float64{slices.Concat(rows...)}
		}
		next, mean := make([][]float64, len(rows)), means(rows)
		for i, row := range rows {
			if l.size > 0 {
				row = slices.Concat(o.patch(rows, i, l.size), mean)
			}
			next[i] = o.multiply(l, slices.Concat(row, scalars), l != o.output())
		}
		rows = next
	}
	return rows
}

func (o oracle) unit(outputs [][]float64, unit int) (logits []float64, value float64) {
	last := o.output().Out - 1
	if o.layout.Form != env.CellActions {
		row := outputs[unit/o.slots]
		return row[unit%o.slots*o.layout.Actions:][:o.layout.Actions], row[last]
	}
	for _, cell := range outputs {
		logits = append(logits, cell[unit*o.kinds:][:o.kinds]...)
	}
	return logits, means(outputs)[last]
}

// seat returns the log-probabilities of each unit that has a choice, and the value.
func (o oracle) seat(obs env.Observation) (logProbs map[int][]float64, value float64) {
	outputs, logProbs := o.outputs(obs), map[int][]float64{}
	for unit := range o.layout.Units {
		logits, own := o.unit(outputs, unit)
		mask, total, legal := obs.Mask[unit*len(logits):], 0.0, 0
		for action, logit := range logits {
			if mask[action] {
				total, legal = total+math.Exp(logit), legal+1
			}
		}
		if legal < 2 {
			continue
		}
		value += own
		for action, logit := range logits {
			if !mask[action] {
				logit = math.Inf(-1)
			}
			logProbs[unit] = append(logProbs[unit], logit-math.Log(total))
		}
	}
	if len(logProbs) > 0 {
		return logProbs, value / float64(len(logProbs))
	}
	var shown [][]float64
	for unit, row := range slices.Collect(slices.Chunk(obs.Features, o.features())) {
		if o.layout.Form == env.Rows && (slices.Min(row) != 0 || slices.Max(row) != 0) {
			shown = append(shown, outputs[unit])
		}
	}
	if _, value = o.unit(outputs, 0); shown != nil {
		value = means(shown)[o.output().Out-1]
	}
	return logProbs, value
}

func (o oracle) loss(s Samples, rows []int32, loss Loss) (total float64, stats Stats) {
	clip := float64(loss.Clip)
	for _, row := range rows {
		logProbs, value := o.seat(s.Obs.Observation(int(row)))
		stats.Seats++
		stats.ValueLoss += math.Pow(value-float64(s.Returns[row]), 2) / 2
		for unit, own := range logProbs {
			place, advantage := int(row)*o.layout.Units+unit, float64(s.Advantages[row])
			if s.Actions[place] < 0 {
				continue
			}
			ratio := math.Exp(own[s.Actions[place]] - float64(s.LogProbs[place]))
			stats.Units++
			stats.PolicyLoss -= min(ratio*advantage, min(max(ratio, 1-clip), 1+clip)*advantage)
			stats.KL += ratio - 1 - math.Log(ratio)
			if math.Abs(ratio-1) > clip {
				stats.Clipped++
			}
			for _, logProb := range own {
				if !math.IsInf(logProb, -1) {
					stats.Entropy -= math.Exp(logProb) * logProb
				}
			}
		}
	}
	return float64(loss.Scale) * (stats.PolicyLoss - float64(loss.Entropy)*stats.Entropy + float64(loss.Value)*stats.ValueLoss), stats
}
