package eval

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/atomicfile"
	"github.com/salvo/salvo/internal/settings"
	"github.com/salvo/salvo/internal/workdir"
)

// The version rises when the files or the schedule change.
var folderFormat = workdir.Format{Of: "an evaluation", Version: 1}

// manifest is all that decides the games in a folder.
type manifest struct {
	Version     int             `json:"version"`
	Game        string          `json:"game"`
	GameVersion int             `json:"game_version"`
	Rules       json.RawMessage `json:"rules"`
	Seed        uint64          `json:"seed"`
	Agents      []entrant       `json:"agents"`
	Contenders  int             `json:"contenders,omitempty"`
	SPRT        *SPRT           `json:"sprt,omitempty"`
}

type entrant struct {
	Name string `json:"name"`
	// Weights is a digest that shows whether a policy was trained further.
	Weights string `json:"weights_sha256,omitempty"`
}

func newManifest(game *env.Game, options Options) (manifest, error) {
	rules, err := json.Marshal(options.Rules)
	if err != nil {
		return manifest{}, err
	}
	m := manifest{Version: folderFormat.Version, Game: game.Name, GameVersion: game.Version, Rules: rules, Seed: options.Seed, Contenders: options.Contenders, SPRT: options.SPRT}
	for _, agent := range options.Agents {
		listed := entrant{Name: strings.ToValidUTF8(agent.Name, "\uFFFD")}
		if agent.Policy != nil {
			digest := sha256.New()
			if err := binary.Write(digest, binary.LittleEndian, agent.Policy.Weights); err != nil {
				return m, err
			}
			listed.Weights = fmt.Sprintf("%x", digest.Sum(nil))
		}
		m.Agents = append(m.Agents, listed)
	}
	return m, nil
}

// holdToManifest writes a new manifest, or checks that an old one is for these options.
func holdToManifest(path string, options Options) error {
	game, err := env.Lookup(options.Rules.Spec().Game)
	if err != nil {
		return err
	}
	wanted, err := newManifest(game, options)
	if err != nil {
		return err
	}
	var stored manifest
	if err := folderFormat.Read(path, &stored); errors.Is(err, os.ErrNotExist) {
		return atomicfile.WriteJSON(path, wanted)
	} else if err != nil {
		return err
	}
	if difference := stored.difference(wanted, game, options.Rules); difference != "" {
		return fmt.Errorf("%s belongs to another evaluation: %s. Repeat that one's command to go on with it, or choose another folder", path, difference)
	}
	return nil
}

// difference words the first way in which m is not what is wanted, or is empty.
func (m manifest) difference(wanted manifest, game *env.Game, rules env.Rules) string {
	switch {
	case m.Game != wanted.Game:
		return fmt.Sprintf("its game is %q, not %q", m.Game, wanted.Game)
	case m.GameVersion != wanted.GameVersion:
		return fmt.Sprintf("it was played under version %d of the rules, not %d", m.GameVersion, wanted.GameVersion)
	case m.Seed != wanted.Seed:
		return fmt.Sprintf("its seed is %d, not %d", m.Seed, wanted.Seed)
	case len(m.Agents) != len(wanted.Agents):
		return fmt.Sprintf("it has %d agents, not %d", len(m.Agents), len(wanted.Agents))
	case m.Contenders != wanted.Contenders:
		return fmt.Sprintf("%d of its agents take turns against the rest, not %d", m.Contenders, wanted.Contenders)
	case describeSPRT(m.SPRT) != describeSPRT(wanted.SPRT):
		return fmt.Sprintf("it has %s, not %s", describeSPRT(m.SPRT), describeSPRT(wanted.SPRT))
	}
	for i, agent := range m.Agents {
		if agent.Name != wanted.Agents[i].Name {
			return fmt.Sprintf("its agent %d is %q, not %q", i+1, agent.Name, wanted.Agents[i].Name)
		} else if agent != wanted.Agents[i] {
			return fmt.Sprintf("the weights of %s have changed since", agent.Name)
		}
	}
	stored, err := game.ParseRules(m.Rules)
	if err != nil {
		return err.Error()
	}
	return strings.Join(settings.Of("rules", stored).Differences(settings.Of("rules", rules)), "; ")
}

func describeSPRT(s *SPRT) string {
	if s == nil {
		return "no SPRT"
	}
	return fmt.Sprintf("an SPRT with elo0 %v, elo1 %v, alpha %v and beta %v", s.Elo0, s.Elo1, s.Alpha, s.Beta)
}
