package league

import (
	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
)

// Recording is a finished game without its observations, which a replay gives back.
type Recording struct {
	Game    int // its place in its shard, which decides its rules
	Seed    uint64
	Agents  []string
	Updates []int // of the weights in each seat
	Turns   [][]env.Move
}

func (s *Games) recording(index int) Recording {
	g := s.games[index]
	made := Recording{Game: index, Seed: g.env.Record().Seed, Turns: g.env.Record().Turns}
	for _, owner := range g.owners {
		name, update := Learner, g.Began
		if owner != nil {
			name, update = owner.Name, owner.Update
		}
		made.Agents, made.Updates = append(made.Agents, name), append(made.Updates, update)
	}
	return made
}

// noteDecisions adds what the networks chose to the last turn of a recorded game.
func (s *Games) noteDecisions(g *game, choices policy.Choices) {
	record := g.env.Record()
	if record == nil {
		return
	}
	moves, units, config := record.Turns[len(record.Turns)-1], s.buffers.Layout.Units, &s.setup.Variants[0]
	for seat := range moves {
		if owner, row := g.owners[seat], g.firstRow+seat; moves[seat].Orders != nil && (owner == nil || owner.Network != nil) {
			moves[seat].Decision = (&env.Decision{
				Encoding: config.Encoding, Symmetry: config.Symmetry,
				Actions: choices.Actions[row*units:][:units], LogProbs: choices.LogProbs[row*units:][:units], Value: choices.Values[row],
			}).Clone()
		}
	}
}
