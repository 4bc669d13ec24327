package train

import (
	"fmt"
	"slices"
	"strings"

	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/settings"
	"github.com/salvo/salvo/internal/textfile"
)

const (
	configVersion = 1
	largestConfig = 256 << 10 // the TOML library takes quadratic time over keys
)

// Sources are what settings are made from. Each overrides those before it, and
// all override the defaults of the game and its encoding.
type Sources struct {
	// Init gives its rules, encoding and network shape, so that a run can start from it.
	Init *policy.Policy
	File string   // a TOML config file
	Set  []string // each as key=value
}

// initDefaults skip the stages that only a new policy needs.
var initDefaults = []string{"teacher.updates=0", "warmup.updates=0"}

// NewSettings returns a game's default settings, with changes written as key=value.
func NewSettings(game string, set ...string) (*Settings, error) {
	return Sources{Set: set}.Settings(game)
}

// Settings makes and checks the settings for a game.
func (s Sources) Settings(game string) (*Settings, error) { return s.over(game, nil) }

// over puts a command's own defaults below the sources.
func (s Sources) over(game string, defaults []string) (*Settings, error) {
	if s.Init != nil {
		if trained := s.Init.Rules.Spec().Game; trained != game {
			return nil, fmt.Errorf("the policy to start from plays %s, not %s", trained, game)
		}
		defaults = slices.Concat(initDefaults, defaults, settingsOf(s.Init))
	}
	changes, err := settings.ParseAssignments("", defaults)
	if err != nil {
		return nil, err
	}
	given, err := s.changes(game)
	if err != nil {
		return nil, err
	}
	built, err := buildSettings(game, append(changes, given...))
	if err != nil || s.Init == nil {
		return built, err
	}
	return built, built.checkStart(s.Init)
}

// changes lists those of the file, and then those of Set.
func (s Sources) changes(game string) (changes []settings.Change, err error) {
	if s.File != "" {
		text, err := textfile.Read(s.File, largestConfig)
		if err != nil {
			return nil, err
		}
		if changes, err = parseConfig(s.File, text, game); err != nil {
			return nil, err
		}
	}
	typed, err := settings.ParseAssignments("", s.Set)
	return append(changes, typed...), err
}

func settingsOf(p *policy.Policy) []string {
	encoding := EncodingSettings{Name: p.Encoding, Symmetry: p.Symmetry}
	return slices.Concat(settings.Of("rules", p.Rules), settings.Of("encoding", &encoding), settings.Of("net", &p.Architecture)).Assignments()
}

// parseConfig checks and removes the two keys that describe the file itself.
func parseConfig(source string, text []byte, game string) ([]settings.Change, error) {
	changes, err := settings.ParseTOML(source, text)
	if err != nil {
		return nil, err
	}
	var kept []settings.Change
	for _, change := range changes {
		switch given := fmt.Sprint(change.Value); settings.Fold(change.Key) {
		case "version":
			if given != fmt.Sprint(configVersion) {
				return nil, fmt.Errorf("%s has config version %s, and this salvo reads only version %d", source, given, configVersion)
			}
		case "game":
			if !strings.EqualFold(given, game) {
				return nil, fmt.Errorf("%s holds settings for %q, not for %s", source, given, game)
			}
		default:
			kept = append(kept, change)
		}
	}
	return kept, nil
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
	encoding, err := game.Encoding(asked.Encoding.Name)
	if err != nil {
		return nil, err
	}
	advice, err := settings.ParseAssignments("the defaults of encoding "+encoding.Name, encoding.Training)
	if err != nil {
		return nil, err
	}
	built := defaultSettings(game, encoding.Name)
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
