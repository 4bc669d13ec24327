package policy

import (
	"math"
	"slices"
	"testing"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
)

func init() {
	Register(Design{Name: "two memories", Version: 1, Build: func(b *Builder, x Matrix) (Matrix, error) {
		return b.Memory(b.Attention(b.Dense(b.Memory(x, 3), 9), 1), 2), nil
	}})
}

// follow is the plain twin of the layers that have no board: it takes one seat through every node,
// and moves its memory on. Only the units that have a choice have rows.
func (o oracle) follow(obs env.Observation, secrets []float32, memory []float64) (made [][][]float64) {
	var units [][]float64
	for unit, row := range slices.Collect(slices.Chunk(obs.Features, o.features())) {
		if mask := obs.Mask[unit*o.layout.Actions:][:o.layout.Actions]; slices.Contains(mask[slices.Index(mask, true)+1:], true) {
			units = append(units, widen(row))
		}
	}
	made = [][][]float64{units, {widen(obs.Scalars)}, {widen(secrets)}}
	for _, n := range o.nodes[len(made):] {
		x := made[n.inputs[0]]
		var y [][]float64
		switch n.op {
		case meanOp:
			y = [][]float64{means(x)}
		case attentionOp:
			y = plainAttention(x, n.width)
		case memoryOp:
			state := memory[n.firstState:][:n.width]
			for i := range state {
				gate, candidate := x[0][i], x[0][n.width+i]
				state[i] += math.Pow(0.5+0.5*gate/(1+math.Abs(gate)), 2) * (candidate/(1+math.Abs(candidate)) - state[i])
			}
			y = [][]float64{slices.Clone(state)}
		default:
			for unit := 0; unit == 0 || unit < len(units) && n.rows == unitRows; unit++ {
				var row []float64
				for _, input := range n.inputs {
					row = append(row, made[input][unit%len(made[input])]...)
				}
				y = append(y, o.multiply(o.layers[n.layers[0]], row, n.rectify))
			}
		}
		made = append(made, y)
	}
	return made
}

func plainAttention(x [][]float64, width int) (y [][]float64) {
	for _, reader := range x {
		out, total := make([]float64, width), 0.0
		for _, other := range x {
			var dot float64
			for i := range width {
				dot += reader[i] * other[width+i]
			}
			share := math.Exp(dot / math.Sqrt(float64(width)))
			for i := range out {
				out[i] += share * other[2*width+i]
			}
			total += share
		}
		for i := range out {
			out[i] /= total
		}
		y = append(y, out)
	}
	return y
}

// episodes is a trial whose rows are turns: 0 to 3 of one seat, and 4 and 5 of another.
type episodes struct {
	*Policy
	network *Network
	batch   Batch
}

func newEpisodes(rules *shapes, arch Architecture) *episodes {
	e, random := &episodes{Policy: must(New(env.Config{Rules: rules}, arch, 1))}, rng.New(1)
	e.network = must(e.NewTrainingNetwork(rules.layout()))
	for _, l := range e.network.layers {
		for in := range (l.In + 1) * l.Out {
			l.row(e.Weights, in/l.Out)[in%l.Out] += (random.Float32() - 0.5) / 2
		}
	}
	e.batch = Batch{env.NewBuffers(rules.layout(), 0, 6), []int32{0, 1, 2, 3, 4, 5}, make([]float32, 6*e.MemorySize()), []int32{-1, 0, 1, 2, -1, 4}}
	for row := range e.batch.Rows {
		fill(e.batch.Obs.Observation(row), rules.layout(), &random, 0.7)
		copy(e.batch.Obs.Observation(row).Mask, []bool{true, true})
	}
	for _, values := range [][]float32{e.batch.Memory, e.batch.Obs.Secrets} {
		for i := range values {
			values[i] = random.Float32() - 0.5
		}
	}
	return e
}

// loss is the sum of the squares of the seats' values and, times some weight, of the critic's.
func (e *episodes) loss(o oracle, ofCritic float64) (total float64) {
	var memory []float64
	for row := range e.batch.Rows {
		if e.batch.Previous[row] < 0 {
			memory = widen(e.batch.Memory[row*o.memory:][:o.memory])
		}
		made := o.follow(e.batch.Obs.Observation(row), e.batch.Obs.Secrets[3*row:][:3], memory)
		total += math.Pow(means(made[o.headNode])[o.output().Out-1], 2)/2 + ofCritic*math.Pow(made[len(made)-1][0][0], 2)/2
	}
	return total
}

func eachContext(t *testing.T, test func(t *testing.T, e *episodes)) {
	for name, c := range map[string]struct {
		rules *shapes
		arch  Architecture
	}{
		"few scalars":  {rowsOf(3, 7, 2, 5), Architecture{Width: 20, Depth: 2, Attention: 16, Memory: 5, Critic: 6}},
		"many scalars": {rowsOf(8, 3, 33, 2), Architecture{Width: 16, Depth: 1, Attention: 17, Memory: 16, Critic: 16}},
		"a user's":     {rowsOf(2, 4, 3, 3), Architecture{Name: "two memories", Width: 1, Depth: 1, Critic: 3}},
	} {
		t.Run(name, func(t *testing.T) { test(t, newEpisodes(c.rules, c.arch)) })
	}
}

func TestGradientsThroughTimeAndAttentionAgreeWithFiniteDifferences(t *testing.T) {
	eachContext(t, func(t *testing.T, e *episodes) {
		grad := make([]float32, len(e.Weights))
		must(0, e.network.Backward(e.batch, nil, grad, func(seat *SeatOutput) { seat.ValueSlope, seat.CriticSlope = seat.Value, seat.Critic }))
		o, random := oracle{e.network.plan, widen(e.Weights)}, rng.New(2)
		for _, part := range o.parts() {
			ofCritic, largest := 0.0, 0.0 // the critic's loss must not reach the actor
			if part.Offset > o.output().Offset {
				ofCritic = 1
			}
			for try := 0; try < 8 || largest == 0 && try < 200; try++ {
				const step = 1e-6
				i := part.Offset + (part.from+random.IntN(part.to-part.from))*part.Stride() + random.IntN(part.Out)
				o.weights[i] += step
				above := e.loss(o, ofCritic)
				o.weights[i] -= 2 * step
				want := (above - e.loss(o, ofCritic)) / (2 * step)
				o.weights[i] += step
				if largest = max(largest, math.Abs(want)); !near(float64(grad[i]), want, 2e-4) {
					t.Errorf("%s, weight %d: gradient %g, finite difference %g", part.name, i, grad[i], want)
				}
			}
			if largest == 0 {
				t.Errorf("%s has no slope, which tests nothing", part.name)
			}
		}
	})
}

func (e *episodes) act(network *Network) Choices {
	random, out := rng.New(1), newChoices(network.layout, len(e.batch.Rows))
	out.Memory = slices.Clone(e.batch.Memory)
	must(0, network.Act(e.batch.Obs, e.batch.Rows, &random, out))
	return out
}

func TestActingMovesTheMemoryOnAndSurvivesAFile(t *testing.T) {
	eachContext(t, func(t *testing.T, e *episodes) {
		got, o := e.act(must(must(Decode(must(e.Encode()))).NewTrainingNetwork(e.network.layout))), oracle{e.network.plan, widen(e.Weights)}
		for row := range e.batch.Rows {
			memory := widen(e.batch.Memory[row*o.memory:][:o.memory])
			made := o.follow(e.batch.Obs.Observation(row), e.batch.Obs.Secrets[3*row:][:3], memory)
			same := slices.EqualFunc(got.Memory[row*o.memory:][:o.memory], memory, func(a float32, b float64) bool { return near(float64(a), b, 1e-5) })
			if want := made[len(made)-1][0][0]; !same || !near(float64(got.Values[row]), want, 1e-4) {
				t.Errorf("row %d: the memory differs, or the critic's value is %g and not %g", row, got.Values[row], want)
			}
		}
		_, err := e.network.Probabilities(e.batch.Obs, 0, make([]float32, len(e.batch.Obs.Observation(0).Mask)))
		wantError(t, err, "has a memory")
	})
}

func TestSecretsNeverChangeAnAction(t *testing.T) {
	eachContext(t, func(t *testing.T, e *episodes) {
		before, played := e.act(e.network), e.act(must(e.NewNetwork(e.network.layout, 1)))
		for i := range e.batch.Obs.Secrets {
			e.batch.Obs.Secrets[i] = float32(10 * i)
		}
		after := e.act(e.network)
		for _, other := range []Choices{before, played} {
			if !slices.Equal(after.Actions, other.Actions) || !slices.Equal(after.LogProbs, other.LogProbs) || !slices.Equal(after.Memory, other.Memory) {
				t.Error("the choices differ")
			}
		}
		if slices.Equal(after.Values, before.Values) {
			t.Error("the critic takes no notice of the secrets")
		}
	})
}
