package tyckiting

import (
	"slices"

	game "github.com/salvo/salvo/env/tyckiting"
)

// certain is a chance of 1. The hunter counts in whole numbers, so that it
// plays the same game on every processor.
const certain = 1 << 12

// alarm is what an enemy bot has just learnt of us.
type alarm uint8

const (
	calm alarm = iota
	detected
	damaged
	alarms
)

// stride is a class of moves that bots tend to treat alike.
type stride uint8

const (
	stays stride = iota
	short
	straight // as far as the rules allow, along an axis
	bent     // as far as the rules allow, off the axes
	strides
)

// mostSteps bounds the moves that the hunter considers under any rules.
const mostSteps = 61

// stepsOf lists the possible moves, staying first, or an even sample of them.
func stepsOf(move int) []game.Hex {
	all := game.Disc(move)
	steps := make([]game.Hex, min(len(all), mostSteps))
	for i := range steps {
		steps[i] = all[i*len(all)/len(steps)]
	}
	return steps
}

func strideOf(step game.Hex, move int) stride {
	switch {
	case step.Len() == 0:
		return stays
	case step.Len() < move:
		return short
	case step.X == 0 || step.Y == 0 || step.X == -step.Y:
		return straight
	}
	return bent
}

// habits learns how this enemy moves under each alarm: quickly by class of
// move, and more slowly by the very step.
type habits struct {
	steps   []game.Hex
	classes []stride // for each step
	sizes   [strides]int
	seen    [alarms][mostSteps]int
	chances [alarms][mostSteps]int
}

// expectedStrides is what the hunter assumes at the start, in hundredths of an
// observed move.
var expectedStrides = [alarms][strides]int{
	calm:     {stays: 340, short: 10, straight: 25, bent: 25},
	detected: {stays: 60, short: 30, straight: 105, bent: 105},
	damaged:  {stays: 40, short: 30, straight: 115, bent: 115},
}

func newHabits(move int) habits {
	h := habits{steps: stepsOf(move)}
	for _, step := range h.steps {
		h.classes = append(h.classes, strideOf(step, move))
		h.sizes[strideOf(step, move)]++
	}
	return h
}

func (h *habits) reset() {
	h.seen = [alarms][mostSteps]int{}
	for a := range alarms {
		h.update(a)
	}
}

func (h *habits) learn(a alarm, step game.Hex) {
	i := slices.Index(h.steps, step)
	if i < 0 {
		return
	}
	for other := range h.steps { // old moves fade, since enemies adapt too
		h.seen[a][other] -= h.seen[a][other] / 32
	}
	h.seen[a][i] += 100
	h.update(a)
}

func (h *habits) update(a alarm) {
	const evenness = 200 // within a class, as if each step had been seen twice
	var inClass [strides]int
	for i, class := range h.classes {
		inClass[class] += h.seen[a][i]
	}
	total := 0
	for class, size := range h.sizes {
		total += min(size, 1) * (inClass[class] + expectedStrides[a][class])
	}
	for i, class := range h.classes {
		ofClass, inside := inClass[class]+expectedStrides[a][class], h.seen[a][i]+evenness
		h.chances[a][i] = certain * ofClass * inside / (total * (inClass[class] + evenness*h.sizes[class]))
	}
}

// standing is the chance that a bot does not move, and so is free to fire.
func (h *habits) standing(a alarm) int { return h.chances[a][0] }
