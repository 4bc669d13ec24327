package ppo

import "math"

// Config is all that decides how a [Learner] learns.
type Config struct {
	PPO     Settings
	Credit  CreditSettings
	Teacher TeacherSettings
	Anchor  AnchorSettings
	// ResultWeight is that of the reward term which is never decayed.
	ResultWeight float32
	// Critic says that the policy has one.
	Critic bool
}

// Settings size the batches and steer the optimiser. A value that decays is
// multiplied by (1 + updates/decay_updates) to the power of minus its decay, so
// that no schedule needs to know how long the run will be.
type Settings struct {
	Shards        int `json:"shards" help:"Parts that a batch is split into at the start, and so the most cores that can share it" range:"1..1024"`
	MaxShards     int `json:"max_shards" help:"The shards, and so the batch, double for as long as they stay within this" range:"1..1024"`
	GrowthUpdates int `json:"growth_updates" help:"Updates between two such doublings" range:"1..1e9"`
	Bundle        int `json:"bundle" help:"Shards that stay together on a cluster" range:"1..1024"`
	Games         int `json:"games" help:"Games that each shard plays at once" range:"1..4096"`
	Horizon       int `json:"horizon" help:"Turns played between updates" range:"1..4096"`
	Epochs        int `json:"epochs" help:"Passes over each batch" range:"1..64"`
	Minibatches   int `json:"minibatches" help:"Optimiser steps in each pass" range:"1..1024"`

	Optimizer    string  `json:"optimizer" help:"For the hidden layers; the other weights always have Adam" oneof:"muon,adam"`
	LearningRate float64 `json:"learning_rate" help:"The step size at the start" range:"0..1"`
	RateDecay    float64 `json:"rate_decay" help:"Power by which the learning rate decays" range:"0..2"`
	Exploration  float64 `json:"exploration" help:"Worth of a nat of entropy in every choice of an episode at the start, over the size of its rewards" range:"0..100"`
	Magnet       float64 `json:"magnet" help:"Cost of a nat of divergence from the moving average, on the scale of exploration; it damps the cycles of self-play" range:"0..100"`
	Entropy      float64 `json:"entropy" help:"A weight of each unit's entropy against standardised advantages, in place of exploration; -1 for none" range:"-1..10"`
	EntropyDecay float64 `json:"entropy_decay" help:"Power by which exploration, or that weight, decays" range:"0..2"`
	Barrier      float64 `json:"barrier" help:"Weight of a log barrier on the chance of each legal action, over the entropy's; it lets an action that has died out come back" range:"0..100"`
	Shaping      float64 `json:"shaping" help:"Factor on every reward term but the result, at the start" range:"0..1"`
	ShapingDecay float64 `json:"shaping_decay" help:"Power by which that factor decays" range:"0..2"`
	DecayUpdates int     `json:"decay_updates" help:"Decay multiplies by (1 + updates/decay_updates) to the minus power" range:"1..1e9"`

	Gamma        float64 `json:"gamma" help:"Discount for each turn" range:"0..1"`
	Lambda       float64 `json:"lambda" help:"GAE's lambda" range:"0..1"`
	SpreadFloor  float64 `json:"spread_floor" help:"A lower bound on the standard deviation used to normalise advantages" range:"0..1e6"`
	Clip         float64 `json:"clip" help:"PPO's clip range for each unit's probability ratio" range:"0.001..10"`
	Value        float64 `json:"value" help:"Weight of the value loss" range:"0..1000"`
	MaxGradient  float64 `json:"max_gradient" help:"Gradients are clipped to this norm" range:"0.001..1e6"`
	Keep         float64 `json:"keep" help:"Share of each batch to learn from, on average; steps, or units if they are credited apart, with a large advantage are the likeliest" range:"0.05..1"`
	Average      float64 `json:"average" help:"The policy is a moving average of the weights over this share of the run" range:"0..1"`
	AverageStart float64 `json:"average_start" help:"Updates that the starting weights count for in that average" range:"0..1e9"`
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
	LearningRate float64 `json:"learning_rate" help:"The step size at the start of those; it falls evenly to ppo.learning_rate" range:"0..1"`
	Weight       float64 `json:"weight" help:"Weight of imitation after them" range:"0..1000"`
	Decay        float64 `json:"decay" help:"Power by which that weight decays" range:"0..2"`
}

// AnchorSettings keep the learner near another policy, by a KL divergence.
type AnchorSettings struct {
	To     string  `json:"to" help:"The policy given with --init, or as the teacher left it; or the moving average" oneof:"start,average"`
	Weight float64 `json:"weight" help:"Weight of each unit's divergence at the start; 0 for none" range:"0..1000"`
	Decay  float64 `json:"decay" help:"Power by which that weight decays" range:"0..2"`
}

// AnchorToStart is one of the values of [AnchorSettings.To].
const AnchorToStart = "start"

// Schedule holds the hyperparameters of one update. They depend on nothing but the
// number of updates before it.
type Schedule struct {
	// ImitationOnly is set while the policy only imitates its teacher, and learns values.
	ImitationOnly bool

	Rate, Exploration, Entropy, Imitation, AnchorWeight, Shaping, Average float32
}

// Schedule is that of the update after so many.
func (c *Config) Schedule(updates int) Schedule {
	s, imitating := &c.PPO, c.ImitationUpdates()
	since := max(updates-imitating, 0)
	decayed := func(start, power float64) float32 { return float32(s.decayed(start, power, since)) }
	now := Schedule{
		Rate: decayed(s.LearningRate, s.RateDecay), Entropy: decayed(s.Entropy, s.EntropyDecay), Exploration: decayed(s.Exploration, s.EntropyDecay),
		AnchorWeight: decayed(c.Anchor.Weight, c.Anchor.Decay), Shaping: decayed(s.Shaping, s.ShapingDecay),
		Average: float32(1 / (1 + s.AverageStart + float64(s.Average*float64(since)))),
	}
	if c.Teacher.Agent != "" {
		now.Imitation = decayed(c.Teacher.Weight, c.Teacher.Decay)
	}
	if updates < imitating {
		left := 1 - float64(updates)/float64(imitating)
		now.ImitationOnly, now.Imitation, now.AnchorWeight = true, 1, 0
		now.Rate = float32(s.LearningRate + float64(left*(c.Teacher.LearningRate-s.LearningRate)))
	}
	return now
}

func (s *Settings) decayed(start, power float64, updates int) float64 {
	return start * math.Pow(1+float64(updates)/float64(s.DecayUpdates), -power)
}

// After returns the config whose schedules begin where these are after so many updates.
// A trained policy would be shaken apart by the step size that suits a new one.
func (c Config) After(updates int) Config {
	const longestMemory = 400 // or a short run would never show in the average
	s := &c.PPO
	since := max(updates-c.ImitationUpdates(), 0)
	s.LearningRate, s.Exploration = s.decayed(s.LearningRate, s.RateDecay, since), s.decayed(s.Exploration, s.EntropyDecay, since)
	s.Shaping = s.decayed(s.Shaping, s.ShapingDecay, since)
	if s.Entropy > 0 {
		s.Entropy = s.decayed(s.Entropy, s.EntropyDecay, since)
	}
	c.Teacher.Weight, c.Anchor.Weight = s.decayed(c.Teacher.Weight, c.Teacher.Decay, since), s.decayed(c.Anchor.Weight, c.Anchor.Decay, since)
	s.AverageStart = min(s.AverageStart+float64(s.Average*float64(since)), longestMemory)
	s.DecayUpdates, c.Teacher.Updates = min(s.DecayUpdates+since, 1e9), 0
	return c
}

// ImitationUpdates is the number of updates at the start that only imitate.
func (c *Config) ImitationUpdates() int {
	if c.Teacher.Agent == "" {
		return 0
	}
	return c.Teacher.Updates
}

// HasTeacher reports whether any update imitates.
func (c *Config) HasTeacher() bool {
	return c.Teacher.Agent != "" && (c.Teacher.Updates > 0 || c.Teacher.Weight > 0)
}

// ShardsAt is the number of shards in the update after so many. Larger batches take the noise
// out of a long run, and let it use more cores.
func (c *Config) ShardsAt(updates int) int {
	shards := c.PPO.Shards
	for left := (updates - c.ImitationUpdates()) / c.PPO.GrowthUpdates; left > 0 && 2*shards <= c.PPO.MaxShards; left-- {
		shards *= 2
	}
	return shards
}

// MostShards is the number that a long run comes to.
func (c *Config) MostShards() int { return c.ShardsAt(math.MaxInt) }
