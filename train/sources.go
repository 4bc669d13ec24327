package train

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/runfolder"
	"github.com/salvo/salvo/internal/settings"
	"github.com/salvo/salvo/train/internal/imitate"
	"github.com/salvo/salvo/train/internal/ppo"
)

// Sources are what settings are made from. Each overrides those before it, and
// all override the defaults of the game and its encoding.
type Sources struct {
	// Init gives its rules, encoding, network shape and temperature, so that a run can start
	// from it. The schedules then begin where those of a trained policy would be.
	Init *policy.Policy
	File string   // a TOML config file
	Set  []string // each as key=value

	// OnWarning is told of keys in File that are passed over, or may be there by mistake.
	OnWarning func(message string)

	initRun string // the folder that Init comes from, if that is a run's
}

func (s Sources) warnf(format string, args ...any) {
	if s.OnWarning != nil {
		s.OnWarning(fmt.Sprintf(format, args...))
	}
}

// NewSettings returns a game's default settings, with changes written as key=value.
func NewSettings(game string, set ...string) (*Settings, error) {
	return Sources{Set: set}.Settings(game)
}

// Settings makes and checks the settings for a game.
func (s Sources) Settings(game string) (*Settings, error) {
	continued, err := s.continuedSchedules(game)
	if err != nil {
		return nil, err
	}
	return s.over(game, continued)
}

// RecordingSettings is Settings for games that nothing is learned from. Without an Init, the encoding
// is by default the game's first, and not the one for self-play.
func (s Sources) RecordingSettings(game string) (*Settings, error) {
	found, err := env.Lookup(game)
	if err != nil {
		return nil, err
	}
	first, err := found.Encoding("")
	if err != nil {
		return nil, err
	}
	return s.over(game, []string{"encoding.name=" + first.Name})
}

// over puts a command's own defaults below the sources, and above those of the run that Init is from.
func (s Sources) over(game string, defaults []string) (*Settings, error) {
	if s.Init != nil {
		if trained := s.Init.Rules.Spec().Game; trained != game {
			return nil, fmt.Errorf("the policy to start from plays %s, not %s", trained, game)
		}
		defaults = slices.Concat(defaults, settingsOf(s.Init))
	}
	inherited, runErr := s.settingsOfInitRun(game)
	changes, err := settings.ParseAssignments("", defaults)
	given, givenErr := s.changes(game, isForImitation)
	if err := cmp.Or(runErr, err, givenErr); err != nil {
		return nil, err
	}
	built, err := buildSettings(game, slices.Concat(inherited, changes, given))
	if err != nil {
		return nil, err
	}
	if s.warnOfOverruled(built); s.Init == nil {
		return built, nil
	}
	return built, built.checkStart(s.Init)
}

// warnOfOverruled is for a typed setting that others leave without effect.
func (s Sources) warnOfOverruled(built *Settings) {
	note := func(key string, overruled bool, when string) {
		if overruled && slices.ContainsFunc(s.Set, func(set string) bool { return strings.HasPrefix(settings.Fold(set), key) }) {
			s.warnf("%s has no effect %s", key, when)
		}
	}
	keepsAll := ppo.KeepsAll(built.Net.Memory > 0, built.Net.Attention > 0, built.Credit.Units)
	hasStart := s.Init != nil || built.Init != "" || built.Teacher.Agent != "" && built.Teacher.Updates > 0
	note("ppo.keep", built.PPO.Keep < 1 && keepsAll, "with net.memory, or with both net.attention and credit.units")
	note("ppo.exploration", built.PPO.Entropy >= 0, "unless ppo.entropy is -1")
	note("ppo.barrier", built.PPO.Barrier > 0 && (built.PPO.Entropy == 0 || built.PPO.Entropy < 0 && built.PPO.Exploration == 0), "while entropy has no weight")
	note("ppo.magnet", built.PPO.Magnet > 0 && hasStart && built.Anchor.Weight > 0 && built.Anchor.To == ppo.AnchorToStart, "unless anchor.weight is 0")
}

func isForImitation(key string) bool { return strings.HasPrefix(settings.Fold(key), "imitate.") }

// changes lists those of the file, and then those of Set. One file may serve both
// self-play and imitation, so its keys that are foreign to the caller are left out.
func (s Sources) changes(game string, foreign func(key string) bool) (changes []settings.Change, err error) {
	if s.File != "" {
		if changes, err = runfolder.ReadConfig(s.File); err != nil {
			return nil, err
		}
		if changes, err = withoutGame(changes, game); err != nil {
			return nil, err
		}
		if changes, err = s.withoutExtras(changes, game); err != nil {
			return nil, err
		}
		changes = slices.DeleteFunc(changes, func(change settings.Change) bool { return foreign(change.Key) })
	}
	typed, err := settings.ParseAssignments("", s.Set)
	return append(changes, typed...), err
}

// withoutExtras drops the keys that a user keeps in a file for their own ends.
func (s Sources) withoutExtras(changes []settings.Change, name string) ([]settings.Change, error) {
	game, err := env.Lookup(name)
	if err != nil {
		return nil, err
	}
	known := append(defaultSettings(game, "").table(), settings.Of("imitate", &imitate.Settings{})...)
	kept, extras := known.SplitExtras(changes)
	if len(extras) > 0 {
		s.warnf("%s has keys that are no settings, and have no effect: %.200q. 'salvo config %s' lists the settings", s.File, strings.Join(extras, ", "), name)
	}
	return kept, nil
}

// withoutGame checks and removes the key that says which game a file is for.
func withoutGame(changes []settings.Change, game string) (kept []settings.Change, _ error) {
	for _, change := range changes {
		if given := fmt.Sprint(change.Value); settings.Fold(change.Key) != "game" {
			kept = append(kept, change)
		} else if !strings.EqualFold(given, game) {
			return nil, fmt.Errorf("%s holds settings for %q, not for %s", change.Source, given, game)
		}
	}
	return kept, nil
}

// asInFirstRelease are the values of the settings that runs of 0.1.0 do not list.
var asInFirstRelease = []string{"ppo.max_shards=1", "ppo.optimizer=adam", "ppo.magnet=0", "league.exploit=0", "net.critic=0"}

// parseSettings undoes [Settings.TOML].
func parseSettings(game, text string) (*Settings, error) {
	changes, err := runfolder.ParseConfig("its settings", []byte(text))
	if err == nil {
		changes, err = withoutGame(changes, game)
	}
	if err != nil {
		return nil, err
	}
	unlisted, _ := settings.ParseAssignments("", asInFirstRelease)
	return buildSettings(game, append(unlisted, changes...))
}

// configText writes a config file.
func configText(game string, table settings.Table) string {
	return fmt.Sprintf("version = %d\ngame = %q\n\n%s", runfolder.ConfigVersion, game, table.TOML())
}

func buildSettings(name string, changes []settings.Change) (*Settings, error) {
	game, err := env.Lookup(name)
	if err != nil {
		return nil, err
	}
	// The defaults depend on the encoding, so a first pass finds out which it is.
	asked := defaultSettings(game, "")
	for i, change := range changes {
		if settings.Fold(change.Key) == "encoding" {
			changes[i].Key = "encoding.name"
		}
	}
	if err := asked.table().Apply(changes); err != nil {
		return nil, err
	}
	for _, encoding := range game.Encodings() {
		if encoding.SelfPlay && asked.Encoding.Name == "" {
			asked.Encoding.Name = encoding.Name
		}
	}
	encoding, err := game.Encoding(asked.Encoding.Name)
	if err != nil {
		return nil, err
	}
	advice, err := settings.ParseAssignments("the defaults of encoding "+encoding.Name, encoding.Training)
	if err != nil {
		return nil, err
	}
	built := defaultSettings(game, encoding.Name)
	if asked.Rules.Spec().Perfect { // exploration then only costs games
		built.Temperature = 0.1
	}
	if err := built.table().Apply(advice); err != nil {
		return nil, err
	}
	if len(settings.Of("", asked.Rules).Differences(settings.Of("", built.Rules))) > 0 {
		built.Vary.Rules, built.Warmup.Rules = nil, "" // they are meant for the default rules
	}
	if err := built.table().Apply(changes); err != nil {
		return nil, err
	}
	built.Encoding.Name = encoding.Name
	return built, built.checkValues()
}
