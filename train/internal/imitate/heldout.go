package imitate

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/datasets"
)

// HeldOut is how a policy does on episodes that it has not learned from.
type HeldOut struct {
	Episodes int `json:"episodes"`
	Actions  int `json:"actions"` // of units that had a choice
	// Accuracy is the share of those that are the policy's likeliest. Low and High
	// are its 95% interval, for which an episode is one sample.
	Accuracy float64 `json:"accuracy"`
	Low      float64 `json:"low"`
	High     float64 `json:"high"`
	// Baseline is the accuracy of always taking the legal action that is commonest
	// in the training episodes.
	Baseline float64 `json:"baseline"`
	Loss     float64 `json:"loss"` // for each action, in nats
	// ValueExplained is 1 less the value's mean squared error over the variance of
	// the returns, or 0 if those are all the same.
	ValueExplained float64 `json:"value_explained"`
}

// fingerprint is the same for copies of a game.
type fingerprint [sha256.Size / 2]byte

// fingerprintOf goes by the orders, since symmetry shows each copy in another way.
func fingerprintOf(e *datasets.Episode) fingerprint {
	digest := sha256.New()
	fmt.Fprintln(digest, e.Rules, e.Steps.Orders)
	if !slices.ContainsFunc(e.Steps.Orders, func(orders string) bool { return orders != "" }) {
		_ = binary.Write(digest, binary.LittleEndian, e.Steps.Action) // a hash takes any slice of numbers
		_ = binary.Write(digest, binary.LittleEndian, e.Steps.Features)
	}
	return fingerprint(digest.Sum(nil))
}

// role is what an episode is used for.
type role int

const (
	learned role = iota
	heldOut
	copyOfHeldOut // neither learned from, nor measured a second time
)

// split gives the episodes their roles, in the order of the dataset. Copies of a game all fall on
// one side, or the accuracy would be that on games learned by heart.
type split map[fingerprint]role

func (s split) roleOf(game fingerprint, share float64) role {
	if known, seen := s[game]; seen {
		return known
	}
	if isHeldOut(len(s), share) {
		s[game] = copyOfHeldOut
		return heldOut
	}
	s[game] = learned
	return learned
}

// isHeldOut picks a share of the games by their place, the second one first.
// Steps of the golden ratio spread them evenly, and fall in with no rotation of
// seats or agents.
func isHeldOut(place int, share float64) bool {
	const golden = 0x9e3779b97f4a7c15
	return place > 0 && float64(uint64(place-1)*golden) < share*(1<<64)
}

// actionCounts counts how often each action was imitated.
type actionCounts []int

func (h *actionCounts) add(e *example) {
	if lacking := e.layout.Actions - len(*h); lacking > 0 {
		*h = append(*h, make([]int, lacking)...)
	}
	for _, label := range e.labels {
		if label >= 0 {
			(*h)[label]++
		}
	}
}

// agreed counts the labels that are their unit's commonest legal action.
func (h actionCounts) agreed(e *example) (count int) {
	actions := e.layout.Actions
	for unit, label := range e.labels {
		if label < 0 {
			continue
		}
		guess, most := -1, -1
		for action, legal := range e.mask[unit*actions:][:min(actions, len(h))] {
			if legal && h[action] > most {
				guess, most = action, h[action]
			}
		}
		if guess == int(label) {
			count++
		}
	}
	return count
}

// measurement adds up held-out episodes.
type measurement struct {
	policy.Stats
	episodes, guessed    int
	aa, al, ll           float64 // sums over episodes of the products of agreed and labels
	outcomes, outcomesSq float64
}

func (x *measurement) add(l *learner, usual actionCounts, episode []*example) error {
	stats, err := l.measure(episode)
	x.Add(stats)
	agreed, labels := float64(stats.Agreed), float64(stats.Labels)
	x.episodes, x.aa, x.al, x.ll = x.episodes+1, x.aa+agreed*agreed, x.al+agreed*labels, x.ll+labels*labels
	for _, e := range episode {
		outcome := float64(e.outcome)
		x.guessed, x.outcomes, x.outcomesSq = x.guessed+usual.agreed(e), x.outcomes+outcome, x.outcomesSq+outcome*outcome
	}
	return err
}

// result is nil if no episode was held out.
func (x *measurement) result() *HeldOut {
	if x.Labels == 0 {
		return nil
	}
	labels, n := float64(x.Labels), float64(x.episodes)
	accuracy := float64(x.Agreed) / labels
	h := &HeldOut{Episodes: x.episodes, Actions: x.Labels, Accuracy: accuracy, High: 1, Baseline: float64(x.guessed) / labels, Loss: x.ImitationLoss / labels}
	if x.episodes > 1 {
		// The spread of a ratio of sums, and at least that of one miss.
		spread := max(x.aa-2*accuracy*x.al+accuracy*accuracy*x.ll, 1) * n / (n - 1)
		margin := distuv.StudentsT{Sigma: math.Sqrt(spread) / labels, Nu: n - 1}.Quantile(0.975)
		h.Low, h.High = max(accuracy-margin, 0), min(accuracy+margin, 1)
	}
	if squares := x.outcomesSq - x.outcomes*x.outcomes/float64(x.Values); squares > 1e-9*x.outcomesSq {
		h.ValueExplained = 1 - 2*x.ValueLoss/squares
	}
	return h
}
