package eval

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/atomicfile"
	"github.com/salvo/salvo/internal/workdir"
)

// The version rises when the files or the schedule change.
var folderFormat = workdir.Format{Of: "an evaluation", Version: 1}

// manifest is all that decides the games in a folder.
type manifest struct {
	Version     int             `json:"version"`
	Game        string          `json:"game"`
	GameVersion int             `json:"game_version"`
	Program     string          `json:"program,omitempty"` // the fingerprint of an outside game's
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
	// Fingerprint is that of agents.Agent. The folders of salvo 0.1.0 lack it.
	Fingerprint string `json:"fingerprint,omitempty"`
}

func newManifest(options Options) (manifest, error) {
	game, err := env.Lookup(options.Rules.Spec().Game)
	if err != nil {
		return manifest{}, err
	}
	rules, err := json.Marshal(options.Rules)
	if err != nil {
		return manifest{}, err
	}
	m := manifest{Version: folderFormat.Version, Game: game.Name, GameVersion: game.Version, Rules: rules, Seed: options.Seed, Contenders: options.Contenders, SPRT: options.SPRT}
	if m.Program, err = agents.GameFingerprint(game.Name); err != nil {
		return m, err
	}
	for _, agent := range options.Agents {
		listed := entrant{Name: strings.ToValidUTF8(agent.Name, "\uFFFD")}
		if listed.Fingerprint, err = agent.Fingerprint(); err != nil {
			return m, err
		}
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

// prepareFolder makes sure that all games in the folder are the start of this list.
// If it holds those of outside programs as they were, they are set aside.
func prepareFolder(options Options) error {
	dir := options.Folder.Dir
	path := filepath.Join(dir, manifestFile)
	wanted, err := newManifest(options)
	if err != nil {
		return err
	}
	var stored manifest
	if err := folderFormat.Read(path, &stored); errors.Is(err, os.ErrNotExist) {
		return atomicfile.WriteJSON(path, wanted)
	} else if err != nil {
		return err
	}
	if options.startsAfresh() {
		stored.Program, stored.Rules = wanted.Program, wanted.Rules // whether openings are varied may change with the program
		for i := range min(len(stored.Agents), len(options.Agents)) {
			if options.Agents[i].Outside {
				stored.Agents[i].Fingerprint = ""
			}
		}
	}
	if difference := stored.difference(wanted, options.Rules); difference != "" {
		return fmt.Errorf("%s belongs to another evaluation: %s. Repeat that one's command to go on with it, or choose another folder", path, difference)
	}
	if !options.startsAfresh() {
		return nil
	}
	if rows, err := os.Stat(filepath.Join(dir, rowsFile)); err == nil && rows.Size() > 0 {
		aside, err := workdir.SetAside(dir, manifestFile, resultFile, replaysDir, stderrDir, rowsFile)
		if err != nil {
			return err
		}
		if options.Folder.OnSetAside != nil {
			options.Folder.OnSetAside(aside)
		}
	}
	return atomicfile.WriteJSON(path, wanted)
}

// difference words the first way in which m is not what is wanted, or is empty.
func (m manifest) difference(wanted manifest, rules env.Rules) string {
	switch {
	case m.Game != wanted.Game:
		return fmt.Sprintf("its game is %q, not %q", m.Game, wanted.Game)
	case m.GameVersion != wanted.GameVersion:
		return fmt.Sprintf("it was played under version %d of the rules, not %d", m.GameVersion, wanted.GameVersion)
	case m.Program != wanted.Program:
		return "the game's program has changed since"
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
		} else if agent.Weights != wanted.Agents[i].Weights {
			return fmt.Sprintf("the weights of %s have changed since", agent.Name)
		} else if agent.Fingerprint != "" && agent.Fingerprint != wanted.Agents[i].Fingerprint {
			return fmt.Sprintf("%s has changed since", agent.Name)
		}
	}
	differences, err := m.ruleDifferences(rules)
	if err != nil {
		return err.Error()
	}
	return differences
}

func describeSPRT(s *SPRT) string {
	if s == nil {
		return "no SPRT"
	}
	return fmt.Sprintf("an SPRT with elo0 %v, elo1 %v, alpha %v and beta %v", s.Elo0, s.Elo1, s.Alpha, s.Beta)
}
