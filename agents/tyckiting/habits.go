package tyckiting

import (
	"slices"

	game "github.com/salvo/salvo/env/tyckiting"
)

// certain is a chance of 1. The hunter counts in whole numbers, so that it
// plays the same game on every processor.
const certain = 1 << 12

// alarm is what a bot has just learnt of the other team.
type alarm uint8

const (
	calm   alarm = iota
	shaken       // nothing, but it was detected or damaged a round earlier
	detected
	damaged
	alarms
)

// faded is the alarm of a bot that learns nothing new in the next round.
func (a alarm) faded() alarm {
	if a > shaken {
		return shaken
	}
	return calm
}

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
	calm:     {stays: 2000, short: 10, straight: 25, bent: 25},
	shaken:   {stays: 50, short: 10, straight: 50, bent: 50},
	detected: {stays: 13, short: 48, straight: 105, bent: 105},
	damaged:  {stays: 26, short: 48, straight: 115, bent: 115},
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

// learn counts a move that was observed exactly.
func (h *habits) learn(a alarm, step game.Hex) {
	if i := slices.Index(h.steps, step); i >= 0 {
		h.fade(a)
		h.seen[a][i] += 100
		h.update(a)
	}
}

// learnStanding counts a move of which only the chance is known that it was
// none at all.
func (h *habits) learnStanding(a alarm, chance int) {
	const weight = 70
	h.fade(a)
	moving := weight * (certain - chance)
	h.seen[a][0] += weight * chance / certain
	for i := 1; i < len(h.steps); i++ {
		h.seen[a][i] += (moving*h.chances[a][i]/max(certain-h.standing(a), 1) + certain/2) / certain
	}
	h.update(a)
}

// fade lets old moves count for less, since enemies adapt too.
func (h *habits) fade(a alarm) {
	for i := range h.steps {
		h.seen[a][i] -= h.seen[a][i] / 32
	}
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
