package policy

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"weak"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
)

func (tr *trial) act(network *Network, rows []int32) (Choices, error) {
	out, random := newChoices(tr.layout, len(tr.rows)), rng.New(3)
	return out, network.Act(tr.samples.Obs, rows, &random, out)
}

func sameChoices(a, b Choices) bool {
	return slices.Equal(a.Actions, b.Actions) && slices.Equal(a.LogProbs, b.LogProbs) && slices.Equal(a.Values, b.Values)
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got the error %v, want one with %q", err, words)
	}
}

func TestActAgreesWithTheOracle(t *testing.T) {
	eachNetwork(t, 5, func(t *testing.T, tr *trial) {
		o := oracle{tr.network.plan, widen(tr.Weights)}
		for row, got := range tr.choices.Values {
			obs := tr.samples.Obs.Observation(row)
			logProbs, value := o.seat(obs)
			if !near(float64(got), value, 1e-5) {
				t.Errorf("row %d: value %g, want %g", row, got, value)
			}
			for unit := range tr.layout.Units {
				action, got, want := int(tr.choices.Actions[row*tr.layout.Units+unit]), tr.choices.LogProbs[row*tr.layout.Units+unit], 0.0
				if own, live := logProbs[unit]; live {
					want = own[action]
				}
				if !obs.Mask[unit*tr.layout.Actions+action] || !near(float64(got), want, 1e-5) {
					t.Errorf("row %d, unit %d: action %d with log-probability %g, want a legal one with %g", row, unit, action, got, want)
				}
			}
		}
	})
}

func TestActIgnoresCapacityAndOtherRows(t *testing.T) {
	eachNetwork(t, 7, func(t *testing.T, tr *trial) {
		want := must(tr.act(tr.network, tr.rows))
		if !sameChoices(must(tr.act(must(tr.NewNetwork(tr.layout, 2)), tr.rows)), want) {
			t.Error("capacity 2 gives other choices")
		}
		some := must(tr.act(tr.network, []int32{5, 2}))
		if !slices.Equal(some.Values, []float32{0, 0, want.Values[2], 0, 0, want.Values[5], 0}) {
			t.Errorf("rows 5 and 2 give %v, and all rows %v", some.Values, want.Values)
		}
	})
}

func TestGradientStartsFromARatioOfExactlyOne(t *testing.T) {
	eachNetwork(t, 5, func(t *testing.T, tr *trial) {
		tr.samples.LogProbs = tr.choices.LogProbs
		if _, stats := tr.gradient(tr.network); stats.KL != 0 || stats.Units == 0 {
			t.Errorf("got %+v", stats)
		}
	})
}

func TestAPositionWithNoChoiceHasAValueThatIsTrained(t *testing.T) {
	tr := newTrial(t, testNetworks[0].rules, testNetworks[0].arch, 3, 0)
	clear(tr.samples.Obs.Observation(1).Features[:tr.layout.Shape[1]]) // its first unit is absent
	clear(tr.samples.Obs.Observation(2).Features)
	o := oracle{tr.network.plan, widen(tr.Weights)}
	for row, got := range must(tr.act(tr.network, tr.rows)).Values {
		if _, want := o.seat(tr.samples.Obs.Observation(row)); got == 0 || !near(float64(got), want, 1e-5) {
			t.Errorf("row %d: value %g, want %g", row, got, want)
		}
	}
	if grad, stats := tr.gradient(tr.network); stats.Units != 0 || stats.Values != 3 || slices.Max(grad) == 0 {
		t.Errorf("got %+v and a gradient up to %g", stats, slices.Max(grad))
	}
}

func TestAnEmptyBatchHasNoGradient(t *testing.T) {
	tr := newTrial(t, testNetworks[0].rules, testNetworks[0].arch, 2, 1)
	tr.rows = nil
	if grad, stats := tr.gradient(tr.network); stats.Units != 0 || slices.Min(grad) != 0 || slices.Max(grad) != 0 {
		t.Errorf("got %+v and a gradient up to %g", stats, slices.Max(grad))
	}
}

func TestNaNIsAnError(t *testing.T) {
	eachNetwork(t, 3, func(t *testing.T, tr *trial) {
		tr.Weights[0] = float32(math.NaN())
		_, err := tr.act(tr.network, tr.rows)
		wantError(t, err, "NaN")
		_, err = tr.network.Gradient(tr.samples, tr.rows, testLoss, make([]float32, len(tr.Weights)))
		wantError(t, err, "NaN")
	})
}

func TestBadBatchesAreRefused(t *testing.T) {
	for words, spoil := range map[string]func(tr *trial){
		"row 3 is outside":       func(tr *trial) { tr.rows[0] = 3 },
		"row -1 is outside":      func(tr *trial) { tr.rows[0] = -1 },
		"of which has 2 rows":    func(tr *trial) { tr.samples.Returns = tr.samples.Returns[:2] },
		"do not fit":             func(tr *trial) { tr.samples.Obs = env.NewBuffers(rowsOf(3, 8, 2, 5).layout(), 0, 3) },
		"has no legal action":    func(tr *trial) { clear(tr.samples.Obs.Mask[5:10]) },
		"action 5 is not legal":  func(tr *trial) { tr.samples.Actions[0] = 5 },
		"action 4 is not legal":  func(tr *trial) { tr.samples.Actions[0] = 4 },
		"action -2 is not legal": func(tr *trial) { tr.samples.Actions[0] = -2 },
		"the gradient has":       func(tr *trial) { tr.Weights = tr.Weights[1:] },
	} {
		tr := newTrial(t, rowsOf(3, 7, 2, 5), Architecture{Width: 4, Depth: 1}, 3, 1)
		copy(tr.samples.Obs.Mask, []bool{true, true, true, true, false})
		tr.samples.Actions[0] = 0
		spoil(tr)
		_, err := tr.network.Gradient(tr.samples, tr.rows, testLoss, make([]float32, len(tr.Weights)))
		wantError(t, err, words)
	}
}

func TestNetworksShareWeightsAcrossGoroutines(t *testing.T) {
	eachNetwork(t, 3, func(t *testing.T, tr *trial) {
		want, _ := tr.gradient(tr.network)
		var workers sync.WaitGroup
		for range 3 {
			workers.Go(func() {
				if got, _ := tr.gradient(must(tr.NewNetwork(tr.layout, 3))); !slices.Equal(got, want) {
					t.Error("a worker got other bits")
				}
			})
		}
		workers.Wait()
	})
}

// Only gorgonia's tape machine allocates, a few small objects for each op.
func TestAllocationsIgnoreTheBatch(t *testing.T) {
	tr := newTrial(t, testNetworks[0].rules, testNetworks[0].arch, 64, 1)
	grad, _ := tr.gradient(tr.network)
	count := func(rows []int32) float64 {
		return testing.AllocsPerRun(5, func() {
			tr.network.SetWeights(tr.Weights)
			must(tr.network.Gradient(tr.samples, rows, testLoss, grad))
		})
	}
	if one, all := count(tr.rows[:1]), count(tr.rows); all != one || all > 100 {
		t.Errorf("1 seat allocates %g times, and 64 seats %g", one, all)
	}
}

func TestAnUnusedNetworkIsCollected(t *testing.T) {
	tr := newTrial(t, testNetworks[0].rules, testNetworks[0].arch, 2, 1)
	tr.gradient(tr.network)
	graph := weak.Make(tr.network.graph)
	tr.network = nil
	for range 3 {
		runtime.GC()
	}
	if graph.Value() != nil {
		t.Error("its graph is still in memory")
	}
}

// A change of this digest changes every seeded training run.
func TestBitsAreTheSameOnEveryProcessor(t *testing.T) {
	const want = "9df87dcd3c4b2036"
	digest := sha256.New()
	for _, c := range testNetworks {
		tr := newTrial(t, c.rules, c.arch, 6, 0.8)
		grad, s := tr.gradient(tr.network)
		sums := []float64{s.PolicyLoss, s.ValueLoss, s.Entropy, s.KL}
		for _, values := range []any{tr.Weights, tr.choices.Actions, tr.choices.LogProbs, tr.choices.Values, grad, sums} {
			digest.Write(must(binary.Append(nil, binary.LittleEndian, values)))
		}
	}
	if got := fmt.Sprintf("%x", digest.Sum(nil)[:8]); got != want {
		t.Errorf("the digest is %s, want %s", got, want)
	}
}

func TestBitsAreTheSameOnEveryKernelSet(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("only amd64 has several sets in assembly")
	}
	for _, set := range []string{"go", "avx2"} {
		child := exec.Command(must(os.Executable()), "-test.v", "-test.run=^TestBitsAreTheSameOnEveryProcessor$")
		child.Env = append(os.Environ(), "SALVO_KERNELS="+set)
		output, _ := child.CombinedOutput()
		if text := string(output); !strings.Contains(text, "--- PASS") && !strings.Contains(text, `unknown kernel set "avx2"`) {
			t.Errorf("%s: %s", set, output)
		}
	}
}
