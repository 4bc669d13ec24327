package imitate

import (
	"slices"
	"strings"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/datasets"
	"github.com/salvo/salvo/env"
)

// Config is all that decides what is learned from a dataset.
type Config struct {
	Settings
	Seed               uint64 // of the shuffling
	Env                env.Config
	Reward             []env.Term
	Gamma, MaxGradient float64
}

// Settings are those that only imitation has.
type Settings struct {
	Agents       []string `json:"agents" help:"Imitate only the seats of these agents; empty for all"`
	Winners      bool     `json:"winners" help:"Imitate only the seats that won their game"`
	HoldOut      float64  `json:"hold_out" help:"Share of the episodes that are only measured on" range:"0..0.9"`
	Epochs       int      `json:"epochs" help:"Passes over the data; 0 for 3, or up to 20 if there is little" range:"0..1e6"`
	Batch        int      `json:"batch" help:"Steps in each update" range:"1..65536"`
	Shards       int      `json:"shards" help:"Parts that a batch is split into, and so the most cores that can share it" range:"1..64"`
	BufferMB     int      `json:"buffer_mb" help:"Megabytes of steps from which batches are drawn at random" range:"1..65536"`
	LearningRate float64  `json:"learning_rate" help:"Adam's step size at the start; it falls evenly to 0" range:"0..1"`
	Value        float64  `json:"value" help:"Weight of the value loss" range:"0..1000"`
}

// imitates reports whether a seat is one to learn from. A draw has no winner.
func (s *Settings) imitates(info *datasets.Info, seat int) bool {
	if score := info.Scores[seat]; s.Winners && (score <= 0.5 || score < slices.Max(info.Scores)) {
		return false
	}
	return len(s.Agents) == 0 || slices.ContainsFunc(s.Agents, func(name string) bool { return isCalled(info, seat, name) })
}

// isCalled lets hunter stand for hunter:patrol=20 too.
func isCalled(info *datasets.Info, seat int, name string) bool {
	return strings.EqualFold(name, info.Agents[seat]) || strings.EqualFold(name, agents.BareName(info.Game, info.Agents[seat]))
}

func (s *Settings) keeps(info *datasets.Info) bool {
	for seat := range info.Agents {
		if s.imitates(info, seat) {
			return true
		}
	}
	return false
}
