package policy

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/settings"
)

const (
	formatName = "salvo-policy"
	// formatVersion rises whenever the same tensors would mean another network.
	formatVersion = 1
	notePrefix    = "note."
	maxVariants   = 256
)

func (p *Policy) metadata() (map[string]string, error) {
	game, encoding, err := p.config(p.Rules).Resolve()
	if err != nil {
		return nil, err
	}
	rules, rulesErr := json.Marshal(p.Rules)
	architecture, err := json.Marshal(p.Architecture)
	metadata := map[string]string{
		"format": formatName, "format_version": strconv.Itoa(formatVersion),
		"game": game.Name, "game_version": strconv.Itoa(game.Version), "rules": string(rules),
		"encoding": encoding.Name, "encoding_version": strconv.Itoa(encoding.Version),
		"symmetry": strconv.FormatBool(p.Symmetry), "architecture": string(architecture),
	}
	if name := p.Architecture.Name; name != "" {
		design, err := findDesign(name)
		if err != nil {
			return nil, err
		}
		metadata["network_version"] = strconv.Itoa(design.Version)
	}
	if p.sharpness() != 1 {
		metadata["temperature"] = strconv.FormatFloat(p.Temperature, 'g', -1, 64)
		if _, err := parseTemperature(metadata["temperature"]); err != nil {
			return nil, err
		}
	}
	if len(p.Variants) > 0 {
		variants, err := json.Marshal(p.Variants)
		if err != nil {
			return nil, err
		}
		metadata["variants"] = string(variants)
	}
	if len(p.Opponents) > 0 {
		metadata["opponents"] = strings.Join(p.Opponents, ",")
	}
	for key, note := range p.Notes {
		metadata[notePrefix+key] = note
	}
	return metadata, errors.Join(rulesErr, err)
}

// fromMetadata returns a policy that lacks only its weights.
func fromMetadata(metadata map[string]string) (*Policy, error) {
	game, err := checkMetadata(metadata)
	if err != nil {
		return nil, err
	}
	p := &Policy{Encoding: metadata["encoding"]}
	if met := metadata["opponents"]; met != "" {
		p.Opponents = strings.Split(met, ",")
	}
	if p.Rules, err = game.ParseRules([]byte(metadata["rules"])); err != nil {
		return nil, err
	}
	if p.Variants, err = parseVariants(game, cmp.Or(metadata["variants"], "[]")); err != nil {
		return nil, fmt.Errorf("variants: %w", err)
	}
	if p.Symmetry, err = strconv.ParseBool(metadata["symmetry"]); err != nil {
		return nil, fmt.Errorf("the metadata's symmetry is %q, not true or false", metadata["symmetry"])
	}
	if err := settings.ApplyJSON("net", &p.Architecture, []byte(metadata["architecture"])); err != nil {
		return nil, fmt.Errorf("architecture: %w", err)
	}
	if err := checkDesign(p.Architecture.Name, metadata["network_version"]); err != nil {
		return nil, err
	}
	if text, given := metadata["temperature"]; given {
		if p.Temperature, err = parseTemperature(text); err != nil {
			return nil, err
		}
	}
	for key, note := range metadata {
		if key, isNote := strings.CutPrefix(key, notePrefix); isNote {
			if p.Notes == nil {
				p.Notes = map[string]string{}
			}
			p.Notes[key] = note
		}
	}
	return p, nil
}

func parseVariants(game *env.Game, text string) (variants []env.Rules, err error) {
	var list []json.RawMessage
	if err := json.Unmarshal([]byte(text), &list); err != nil {
		return nil, err
	}
	for _, item := range list[:min(len(list), maxVariants)] {
		rules, err := game.ParseRules(item)
		if err != nil {
			return nil, err
		}
		variants = append(variants, rules)
	}
	return variants, nil
}

func parseTemperature(text string) (float64, error) {
	const lowest, highest = 0.01, 100
	if temperature, err := strconv.ParseFloat(text, 64); err == nil && temperature >= lowest && temperature <= highest {
		return temperature, nil
	}
	return 0, fmt.Errorf("the temperature is %q, not a number from %v to %v", text, lowest, highest)
}

// checkMetadata makes sure that this program knows the format, game and encoding.
func checkMetadata(metadata map[string]string) (*env.Game, error) {
	if metadata["format"] != formatName {
		return nil, fmt.Errorf("this safetensors file is not a salvo policy: its metadata lacks \"format\": %q", formatName)
	}
	if err := checkVersion("the policy format", metadata["format_version"], formatVersion); err != nil {
		return nil, err
	}
	for _, key := range []string{"game", "rules", "encoding", "symmetry", "architecture"} {
		if metadata[key] == "" {
			return nil, fmt.Errorf("the metadata lacks %q", key)
		}
	}
	game, err := env.Lookup(metadata["game"])
	if err != nil {
		return nil, lacking("game", metadata["game"])
	}
	if err := checkVersion("the game "+game.Name, metadata["game_version"], game.Version); err != nil {
		return nil, err
	}
	encoding, err := game.Encoding(metadata["encoding"])
	if err != nil {
		return nil, lacking(game.Name+" encoding", metadata["encoding"])
	}
	return game, checkVersion("the encoding "+encoding.Name, metadata["encoding_version"], encoding.Version)
}

func checkDesign(name, version string) error {
	if name == "" {
		return nil
	}
	design, err := findDesign(name)
	if err != nil {
		return lacking("network", name)
	}
	return checkVersion("the network "+name, version, design.Version)
}

func lacking(kind, name string) error {
	return fmt.Errorf("the policy needs the %s %.200q, which this program lacks: use the program that trained it, or one that registers the same", kind, name)
}

func checkVersion(what, text string, known int) error {
	switch version, err := strconv.Atoi(text); {
	case err != nil:
		return fmt.Errorf("the version of %s is %q, not a number", what, text)
	case version > known:
		return fmt.Errorf("the policy needs version %d of %s, and this salvo has version %d: upgrade salvo", version, what, known)
	case version < known:
		return fmt.Errorf("the policy needs version %d of %s, and this salvo has version %d: train it again, or use the salvo that wrote it", version, what, known)
	}
	return nil
}
