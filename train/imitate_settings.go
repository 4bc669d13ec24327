package train

import (
	"fmt"
	"slices"
	"strings"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/datasets"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/settings"
)

// ImitationSettings decide what [Imitate] learns. With the dataset, they fix its
// weights to the bit. Make them with [Sources.ImitationSettings].
type ImitationSettings struct {
	Agents       []string `json:"agents" help:"Imitate only the seats of these agents; empty for all"`
	Winners      bool     `json:"winners" help:"Imitate only the seats that won their game"`
	HoldOut      float64  `json:"hold_out" help:"Share of the episodes that are only measured on" range:"0..0.9"`
	Epochs       int      `json:"epochs" help:"Passes over the data; 0 for 3, or up to 20 if there is little" range:"0..1e6"`
	Batch        int      `json:"batch" help:"Steps in each update" range:"1..65536"`
	Shards       int      `json:"shards" help:"Parts that a batch is split into, and so the most cores that can share it" range:"1..64"`
	BufferMB     int      `json:"buffer_mb" help:"Megabytes of steps from which batches are drawn at random" range:"1..65536"`
	LearningRate float64  `json:"learning_rate" help:"Adam's step size at the start; it falls evenly to 0" range:"0..1"`
	Value        float64  `json:"value" help:"Weight of the value loss" range:"0..1000"`

	base *Settings // of which only some apply
}

// imitationShares reports whether a setting of self-play applies to imitation too.
func imitationShares(key string) bool {
	section, _, _ := strings.Cut(key, ".")
	return slices.Contains([]string{"seed", "temperature", "rules", "encoding", "reward", "net", "progress"}, section) ||
		key == "ppo.gamma" || key == "ppo.max_gradient"
}

// ImitationSettings makes and checks the settings for learning from a dataset.
// The game, and the defaults of the rules, encoding and reward, are those of usual.
func (s Sources) ImitationSettings(usual *datasets.Info) (*ImitationSettings, error) {
	defaults, err := defaultsOf(usual)
	if err != nil {
		return nil, err
	}
	selfPlay, err := NewSettings(usual.Game)
	if err != nil {
		return nil, err
	}
	changes, err := s.changes(usual.Game, func(key string) bool {
		return slices.ContainsFunc(selfPlay.Keys(), func(own string) bool { return !imitationShares(own) && settings.Fold(own) == settings.Fold(key) })
	})
	if err != nil {
		return nil, err
	}
	// The defaults depend on the encoding, so that is settled first.
	for i, change := range changes {
		if key := settings.Fold(change.Key); key == "encoding" || key == "encoding.name" {
			changes[i].Key = "encoding.name"
			defaults = append(defaults, fmt.Sprint("encoding.name=", change.Value))
		}
	}
	base, err := Sources{Init: s.Init}.over(usual.Game, defaults)
	if err != nil {
		return nil, err
	}
	one, err := base.Env().NewBuffers(1)
	if err != nil {
		return nil, err
	}
	built := &ImitationSettings{HoldOut: 0.1, Batch: 128, Shards: 4, BufferMB: 64, LearningRate: 3e-3, Value: 0.1, base: base}
	const largeObservation = 4096
	if one.Layout.Features() > largeObservation {
		built.Batch, built.BufferMB = 16, 256
	}
	if err := built.table().Apply(changes); err != nil {
		return nil, err
	}
	return built, built.check(s.Init)
}

// defaultsOf leaves out an encoding or a reward term that the game no longer has.
func defaultsOf(usual *datasets.Info) ([]string, error) {
	game, err := env.Lookup(usual.Game)
	if err != nil {
		return nil, err
	}
	rules, err := game.ParseRules([]byte(usual.Rules))
	if err != nil {
		return nil, err
	}
	defaults := append(settings.Of("rules", rules).Assignments(), fmt.Sprint("encoding.symmetry=", usual.Symmetry))
	if _, err := game.Encoding(usual.Encoding); err == nil {
		defaults = append(defaults, "encoding.name="+usual.Encoding)
	}
	for _, term := range game.RewardTerms() {
		if at := slices.Index(usual.Terms, term.Name); at >= 0 {
			defaults = append(defaults, fmt.Sprint("reward.", term.Name, "=", usual.Weights[at]))
		}
	}
	return defaults, nil
}

func (s *ImitationSettings) check(start *policy.Policy) error {
	if err := settings.Check("imitate", s); err != nil {
		return err
	}
	if err := s.base.checkValues(); err != nil || start == nil {
		return err
	}
	return s.base.checkStart(start)
}

func (s *ImitationSettings) table() settings.Table {
	shared := slices.DeleteFunc(s.base.table(), func(setting settings.Setting) bool { return !imitationShares(setting.Key) })
	return append(shared, settings.Of("imitate", s)...)
}

// TOML writes every setting with its meaning, in the form of a config file.
func (s *ImitationSettings) TOML() string {
	return configText(s.base.game(), s.table())
}

// imitates reports whether a seat is one to learn from. A draw has no winner.
func (s *ImitationSettings) imitates(info *datasets.Info, seat int) bool {
	if score := info.Scores[seat]; s.Winners && (score <= 0.5 || score < slices.Max(info.Scores)) {
		return false
	}
	return len(s.Agents) == 0 || slices.ContainsFunc(s.Agents, func(name string) bool { return isCalled(info, seat, name) })
}

// isCalled lets hunter stand for hunter:patrol=20 too.
func isCalled(info *datasets.Info, seat int, name string) bool {
	return strings.EqualFold(name, info.Agents[seat]) || strings.EqualFold(name, agents.BareName(info.Game, info.Agents[seat]))
}

func (s *ImitationSettings) keeps(info *datasets.Info) bool {
	for seat := range info.Agents {
		if s.imitates(info, seat) {
			return true
		}
	}
	return false
}
