package train

import (
	"time"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/settings"
	"github.com/salvo/salvo/train/internal/league"
	"github.com/salvo/salvo/train/internal/ppo"
)

// Settings decide what a run learns. With the number of steps, they fix its
// weights to the bit. Make them with [NewSettings], and change them by field or
// with Set.
type Settings struct {
	Seed            uint64        `json:"seed" help:"The seed behind every random choice" range:"0..9223372036854775807"`
	CheckpointEvery time.Duration `json:"checkpoint_every" help:"Time between checkpoints, which is the most that a crash can cost"`
	MaxTurns        int           `json:"max_turns" help:"Cut training games short after this many turns; 0 plays them out" range:"0..1000000"`
	Temperature     float64       `json:"temperature" help:"The saved policy divides its logits by this in play; below 1 it takes fewer chances" range:"0.01..100"`
	Init            string        `json:"init" help:"The policy that the run starts from, as --init names it; empty for random weights"`
	Fingerprints    []string      `json:"fingerprints" help:"Digests of the policies and programs that the run names. It fills them in, and warns if those given here differ"`

	Rules    env.Rules        `json:"rules"`
	Encoding EncodingSettings `json:"encoding"`
	// Reward holds a weight for each of the game's reward terms, in their order.
	Reward       []env.Term          `json:"-"`
	Net          policy.Architecture `json:"net"`
	PPO          ppo.Settings        `json:"ppo"`
	Credit       ppo.CreditSettings  `json:"credit"`
	Teacher      ppo.TeacherSettings `json:"teacher"`
	Anchor       ppo.AnchorSettings  `json:"anchor"`
	Warmup       WarmupSettings      `json:"warmup"`
	League       league.Settings     `json:"league"`
	Vary         VarySettings        `json:"vary"`
	Trajectories TrajectorySettings  `json:"trajectories"`
	Progress     ProgressSettings    `json:"progress"`
}

// EncodingSettings say how the network sees the game.
type EncodingSettings struct {
	Name     string `json:"name" help:"What the network sees and says; 'salvo list' shows the choices"`
	Symmetry bool   `json:"symmetry" help:"Show each turn through a random rotation or reflection of the board, if the encoding has such symmetries; those of outside games have none"`
}

// WarmupSettings put the first updates under cheaper rules, such as a small map.
type WarmupSettings struct {
	Rules   string `json:"rules" help:"Changes to the rules, as \"key=value key=value\"; they may change the size of a board"`
	Updates int    `json:"updates" help:"Updates at the start that are played under them" range:"0..1e9"`
}

// VarySettings put some games under other rules, so that the policy copes with them.
type VarySettings struct {
	Rules []string `json:"rules" help:"Variants of the rules, each as \"key=value key=value\"; they may change the seats or the size of a board"`
	Share float64  `json:"share" help:"Share of games under those variants" range:"0..1"`
}

// TrajectorySettings say which training games are written to the run's dataset.
type TrajectorySettings struct {
	Keep     string `json:"keep" help:"Which episodes to write" oneof:"sample,all,none"`
	BudgetMB int    `json:"budget_mb" help:"Most megabytes on disk that the sample may take" range:"1..1e9"`
	Format   string `json:"format" help:"File format" oneof:"arrow,parquet"`
}

// ProgressSettings steer the games that rate the policy while it trains. Nothing
// is learned from them.
type ProgressSettings struct {
	Share float64  `json:"share" help:"Share of the time spent playing for scores and ratings; 0 for none" range:"0..0.9"`
	Games int      `json:"games" help:"Most games behind one such score" range:"1..1e6"`
	Marks []string `json:"marks" help:"Agents to rate the snapshots against, besides the bots and the champion"`
}

func defaultSettings(game *env.Game, encoding string) *Settings {
	return &Settings{
		Seed:            1,
		CheckpointEvery: time.Minute,
		Temperature:     1,
		Rules:           game.DefaultRules(),
		Encoding:        EncodingSettings{Name: encoding, Symmetry: true},
		Reward:          game.RewardTerms(),
		Net:             policy.Architecture{Width: 128, Depth: 2},
		PPO: ppo.Settings{
			Shards: 4, MaxShards: 64, GrowthUpdates: 400, Bundle: 1, Games: 32, Horizon: 32, Epochs: 1, Minibatches: 8,
			Optimizer: "muon", LearningRate: 4e-3, RateDecay: 0.5, Exploration: 0.75, Magnet: 1, Entropy: -1, EntropyDecay: 0.5, Shaping: 1, DecayUpdates: 200,
			Gamma: 0.995, Lambda: 0.8, Clip: 0.2, Value: 1, MaxGradient: 1, Keep: 1, Average: 0.05,
		},
		Credit:       ppo.CreditSettings{Radius: 2},
		Teacher:      ppo.TeacherSettings{LearningRate: 3e-3, Decay: 1},
		Anchor:       ppo.AnchorSettings{To: ppo.AnchorToStart, Decay: 1},
		League:       league.Settings{Share: 0.25, Past: 0.2, Size: 12, Every: 20, Exploit: 0.1, Programs: 2},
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

func (s *Settings) ppoConfig() ppo.Config {
	return ppo.Config{PPO: s.PPO, Credit: s.Credit, Teacher: s.Teacher, Anchor: s.Anchor, ResultWeight: float32(s.Reward[0].Weight), Critic: s.Net.Critic > 0}
}

// Env returns the rules, encoding and reward weights.
func (s *Settings) Env() env.Config {
	weights := map[string]float64{}
	for _, term := range s.Reward {
		weights[term.Name] = term.Weight
	}
	return env.Config{
		Rules: s.Rules, Encoding: s.Encoding.Name, Symmetry: s.Encoding.Symmetry, Reward: weights, MaxTurns: s.MaxTurns, Reveal: s.Net.Critic > 0,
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
