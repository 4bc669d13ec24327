package train

import (
	"time"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/settings"
)

// Settings decide what a run learns. With the number of steps, they fix its
// weights to the bit. Make them with [NewSettings], and change them by field or
// with Set.
type Settings struct {
	Seed            uint64        `json:"seed" help:"The seed behind every random choice" range:"0..9223372036854775807"`
	CheckpointEvery time.Duration `json:"checkpoint_every" help:"Time between checkpoints, which is the most that a crash can cost"`
	MaxTurns        int           `json:"max_turns" help:"Cut training games short after this many turns; 0 plays them out" range:"0..1000000"`
	Temperature     float64       `json:"temperature" help:"The saved policy divides its logits by this in play; below 1 it takes fewer chances" range:"0.01..100"`

	Rules    env.Rules        `json:"rules"`
	Encoding EncodingSettings `json:"encoding"`
	// Reward holds a weight for each of the game's reward terms, in their order.
	Reward       []env.Term          `json:"-"`
	Net          policy.Architecture `json:"net"`
	PPO          PPOSettings         `json:"ppo"`
	Credit       CreditSettings      `json:"credit"`
	Teacher      TeacherSettings     `json:"teacher"`
	Anchor       AnchorSettings      `json:"anchor"`
	Warmup       WarmupSettings      `json:"warmup"`
	League       LeagueSettings      `json:"league"`
	Vary         VarySettings        `json:"vary"`
	Trajectories TrajectorySettings  `json:"trajectories"`
	Progress     ProgressSettings    `json:"progress"`
}

// EncodingSettings say how the network sees the game.
type EncodingSettings struct {
	Name     string `json:"name" help:"What the network sees and says; 'salvo list' shows the choices"`
	Symmetry bool   `json:"symmetry" help:"Show each turn through a random rotation or reflection of the board"`
}

// PPOSettings size the batches and steer the optimiser. A value that decays is
// multiplied by (1 + updates/decay_updates) to the power of minus its decay, so
// that no schedule needs to know how long the run will be.
type PPOSettings struct {
	Shards      int `json:"shards" help:"Parts that the work is split into, and so the most cores that can share it" range:"1..1024"`
	Bundle      int `json:"bundle" help:"Shards that stay together on a cluster, and add up their gradients first so as to send one" range:"1..1024"`
	Games       int `json:"games" help:"Games that each shard plays at once" range:"1..4096"`
	Horizon     int `json:"horizon" help:"Turns played between updates" range:"1..4096"`
	Epochs      int `json:"epochs" help:"Passes over each batch" range:"1..64"`
	Minibatches int `json:"minibatches" help:"Optimiser steps in each pass" range:"1..1024"`

	LearningRate float64 `json:"learning_rate" help:"Adam's step size at the start" range:"0..1"`
	RateDecay    float64 `json:"rate_decay" help:"Power by which the learning rate decays" range:"0..2"`
	Entropy      float64 `json:"entropy" help:"Weight of each unit's entropy at the start" range:"0..10"`
	EntropyDecay float64 `json:"entropy_decay" help:"Power by which the entropy weight decays" range:"0..2"`
	ShapingDecay float64 `json:"shaping_decay" help:"Power by which every reward term but the result decays" range:"0..2"`
	DecayUpdates int     `json:"decay_updates" help:"Decay multiplies by (1 + updates/decay_updates) to the minus power" range:"1..1e9"`

	Gamma       float64 `json:"gamma" help:"Discount for each turn" range:"0..1"`
	Lambda      float64 `json:"lambda" help:"GAE's weight on real rewards against value estimates" range:"0..1"`
	SpreadFloor float64 `json:"spread_floor" help:"Advantages are divided by their standard deviation, or by this if it is larger; it keeps the entropy's worth where games grow alike" range:"0..1e6"`
	Clip        float64 `json:"clip" help:"How far a unit's probability ratio may move and still be pushed" range:"0.001..10"`
	Value       float64 `json:"value" help:"Weight of the value loss" range:"0..1000"`
	MaxGradient float64 `json:"max_gradient" help:"Longer gradients are shortened to this norm" range:"0.001..1e6"`
	Keep        float64 `json:"keep" help:"Share of each batch to learn from, on average; steps with a large advantage are the likeliest" range:"0.05..1"`
	Average     float64 `json:"average" help:"The policy is a moving average of the weights over this share of the run" range:"0..1"`
}

// CreditSettings give each unit a reward, a value and an advantage of its own,
// if the encoding is an [env.Creditor].
type CreditSettings struct {
	Units      bool    `json:"units" help:"Credit each unit with what it earns, rather than with its seat's reward"`
	Team       float64 `json:"team" help:"Part of the seat's reward that each unit gets as well" range:"0..100"`
	Neighbours float64 `json:"neighbours" help:"Part of its neighbours' advantages that a unit on a board adds to its own" range:"0..1"`
	Radius     int     `json:"radius" help:"Steps within which units are neighbours" range:"0..16"`
}

// TeacherSettings have an agent label the learner's own games. The other
// schedules start when the updates that only imitate are over.
type TeacherSettings struct {
	Agent        string  `json:"agent" help:"A built-in bot or a policy, whose choices in the learner's place are imitated; empty for none"`
	Updates      int     `json:"updates" help:"Updates at the start that only imitate" range:"0..1e9"`
	LearningRate float64 `json:"learning_rate" help:"Adam's step size at the start of those; it falls evenly to ppo.learning_rate" range:"0..1"`
	Weight       float64 `json:"weight" help:"Weight of imitation after them" range:"0..1000"`
	Decay        float64 `json:"decay" help:"Power by which that weight decays" range:"0..2"`
}

// AnchorSettings keep the learner near another policy, by a KL divergence.
type AnchorSettings struct {
	To     string  `json:"to" help:"The policy given with --init, or as the teacher left it; or the moving average" oneof:"start,average"`
	Weight float64 `json:"weight" help:"Weight of each unit's divergence at the start; 0 for none" range:"0..1000"`
	Decay  float64 `json:"decay" help:"Power by which that weight decays" range:"0..2"`
}

// WarmupSettings put the first updates under cheaper rules, such as a small map.
type WarmupSettings struct {
	Rules   string `json:"rules" help:"Changes to the rules, as \"key=value key=value\"; they may change the size of a board"`
	Updates int    `json:"updates" help:"Updates at the start that are played under them" range:"0..1e9"`
}

// LeagueSettings say whom the learner meets, other than itself.
type LeagueSettings struct {
	Opponents []string `json:"opponents" help:"Agents to train against, by any name that 'salvo eval' takes"`
	Share     float64  `json:"share" help:"Share of games against those agents, if there are any" range:"0..1"`
	Past      float64  `json:"past" help:"Share of the other games against past selves" range:"0..1"`
	Size      int      `json:"size" help:"Most past selves to keep" range:"2..256"`
	Every     int      `json:"every" help:"Fewest updates between past selves; the gap grows with the run" range:"1..1e9"`
	Programs  int      `json:"programs" help:"Most games with an outside program that each shard plays at once" range:"1..4096"`
}

// VarySettings put some games under other rules, so that the policy copes with them.
type VarySettings struct {
	Rules []string `json:"rules" help:"Variants of the rules, each as \"key=value key=value\""`
	Share float64  `json:"share" help:"Share of games under those variants" range:"0..1"`
}

// TrajectorySettings say which training games are written to the run's dataset.
type TrajectorySettings struct {
	Keep     string `json:"keep" help:"Which episodes to write" oneof:"sample,all,none"`
	BudgetMB int    `json:"budget_mb" help:"Most megabytes, before compression, that the sample may take" range:"1..1e9"`
	Format   string `json:"format" help:"File format" oneof:"arrow,parquet"`
}

// ProgressSettings steer the games that rate the policy while it trains. Nothing
// is learned from them.
type ProgressSettings struct {
	Share float64 `json:"share" help:"Share of the time spent playing the scripted bots for a score; 0 for none" range:"0..0.9"`
	Games int     `json:"games" help:"Most games behind one such score" range:"1..1e6"`
}

const anchorToStart = "start"

func defaultSettings(game *env.Game, encoding string) *Settings {
	return &Settings{
		Seed:            1,
		CheckpointEvery: time.Minute,
		Temperature:     1,
		Rules:           game.DefaultRules(),
		Encoding:        EncodingSettings{Name: encoding, Symmetry: true},
		Reward:          game.RewardTerms(),
		Net:             policy.Architecture{Width: 128, Depth: 2},
		PPO: PPOSettings{
			Shards: 8, Bundle: 1, Games: 16, Horizon: 32, Epochs: 1, Minibatches: 8,
			LearningRate: 2e-3, RateDecay: 0.5, Entropy: 0.03, EntropyDecay: 0.2, DecayUpdates: 200,
			Gamma: 0.99, Lambda: 0.8, Clip: 0.2, Value: 1, MaxGradient: 1, Keep: 1, Average: 0.05,
		},
		Credit:       CreditSettings{Radius: 2},
		Teacher:      TeacherSettings{LearningRate: 3e-3, Decay: 1},
		Anchor:       AnchorSettings{To: anchorToStart, Decay: 1},
		League:       LeagueSettings{Share: 0.25, Past: 0.2, Size: 12, Every: 20, Programs: 2},
		Vary:         VarySettings{Share: 0.25},
		Trajectories: TrajectorySettings{Keep: "sample", BudgetMB: 512, Format: "arrow"},
		Progress:     ProgressSettings{Share: 0.03, Games: 1000},
	}
}

// table lists the settings with the reward weights after the encoding.
func (s *Settings) table() settings.Table {
	var table settings.Table
	for _, setting := range settings.Of("", s) {
		table = append(table, setting)
		if setting.Key != "encoding.symmetry" {
			continue
		}
		for i, term := range s.Reward {
			table = append(table, settings.Number("reward."+term.Name, "Weight of "+term.About, &s.Reward[i].Weight))
		}
	}
	return table
}

// Set changes one setting, as --set does.
func (s *Settings) Set(key, value string) error { return s.table().Set(key, value) }

// Env returns the rules, encoding and reward weights.
func (s *Settings) Env() env.Config {
	weights := map[string]float64{}
	for _, term := range s.Reward {
		weights[term.Name] = term.Weight
	}
	return env.Config{
		Rules: s.Rules, Encoding: s.Encoding.Name, Symmetry: s.Encoding.Symmetry, Reward: weights, MaxTurns: s.MaxTurns,
	}
}

func (s *Settings) game() string { return s.Rules.Spec().Game }

// TOML writes every setting with its meaning, in the form of a config file.
func (s *Settings) TOML() string {
	return configText(s.game(), s.table())
}

// Keys lists the names that Set takes.
func (s *Settings) Keys() []string {
	var keys []string
	for _, setting := range s.table() {
		keys = append(keys, setting.Key)
	}
	return keys
}
