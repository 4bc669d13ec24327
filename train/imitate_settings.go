package train

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/datasets"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/settings"
	"github.com/salvo/salvo/train/internal/imitate"
)

// ImitationSettings decide what [Imitate] learns. With the dataset, they fix its
// weights to the bit. Make them with [Sources.ImitationSettings].
type ImitationSettings struct {
	imitate.Settings

	base *Settings // of which only some apply
}

// imitationShares reports whether a setting of self-play applies to imitation too.
func imitationShares(key string) bool {
	section, _, _ := strings.Cut(key, ".")
	return slices.Contains([]string{"seed", "temperature", "init", "fingerprints", "rules", "encoding", "reward", "net", "progress"}, section) ||
		key == "ppo.gamma" || key == "ppo.max_gradient"
}

// ImitationSettings makes and checks the settings for learning from a dataset.
// The game, and the defaults of the rules, encoding and reward, are those of usual.
func (s Sources) ImitationSettings(usual *datasets.Info) (*ImitationSettings, error) {
	game, err := env.Lookup(usual.Game)
	if err != nil {
		return nil, err
	}
	defaults, err := defaultsOf(game, usual)
	if err != nil {
		return nil, err
	}
	selfPlay := defaultSettings(game, "") // unchecked, since an outside game has no rules but the dataset's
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
	base, err := Sources{Init: s.Init, initRun: s.initRun}.over(usual.Game, defaults)
	if err != nil {
		return nil, err
	}
	one, err := base.Env().NewBuffers(1)
	if err != nil {
		return nil, err
	}
	built := &ImitationSettings{imitate.Settings{HoldOut: 0.1, Batch: 128, Shards: 4, BufferMB: 64, LearningRate: 3e-3, Value: 0.1}, base}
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
func defaultsOf(game *env.Game, usual *datasets.Info) ([]string, error) {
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
	if err := settings.Check("imitate", &s.Settings); err != nil {
		return err
	}
	if s.base.Net.Memory > 0 {
		return errors.New("imitation learns from single steps, which cannot train a memory: set net.memory=0, or use teacher.agent in self-play")
	}
	if err := s.base.checkValues(); err != nil || start == nil {
		return err
	}
	return s.base.checkStart(start)
}

func (s *ImitationSettings) table() settings.Table {
	shared := slices.DeleteFunc(s.base.table(), func(setting settings.Setting) bool { return !imitationShares(setting.Key) })
	return append(shared, settings.Of("imitate", &s.Settings)...)
}

// TOML writes every setting with its meaning, in the form of a config file.
func (s *ImitationSettings) TOML() string {
	return configText(s.base.game(), s.table())
}
