package agents

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/runfolder"
	"github.com/salvo/salvo/internal/settings"
)

// VariantsNote is the key, in a policy's notes, of the variants of its rules that it was
// also trained under. They are written as for the setting vary.rules.
const VariantsNote = "vary.rules"

// Check says whether the agent can play under these rules. The warning is empty unless
// it is a policy that never trained under them, as its own rules or as a variant.
func (a Agent) Check(rules env.Rules) (warning string, err error) {
	if a.Policy = a.Network(); a.Policy == nil {
		return "", nil
	}
	if warning, err = a.Policy.Check(rules); warning == "" {
		return "", err
	}
	game, err := env.Lookup(rules.Spec().Game)
	if err != nil {
		return "", err
	}
	isTheirs := func(variant string) bool {
		own := strings.Fields(strings.ReplaceAll(" "+variant, " rules.", " "))
		changes, err := settings.ParseAssignments("", append(settings.Of("", a.Policy.Rules).Assignments(), own...))
		varied := settings.Of("", game.DefaultRules())
		return err == nil && varied.Apply(changes) == nil && len(varied.WithoutClocks().Differences(settings.Of("", rules).WithoutClocks())) == 0
	}
	if slices.ContainsFunc(a.variants(game), isTheirs) {
		return "", nil
	}
	return warning, nil
}

// variants turns to the settings of the policy's run if its file does not name them.
func (a Agent) variants(game *env.Game) (variants []string) {
	if noted, found := a.Policy.Notes[VariantsNote]; found {
		return strings.Split(noted, ",")
	}
	if a.Name == Champion { // trained with the defaults
		encoding, err := game.Encoding(a.Policy.Encoding)
		if err != nil {
			return nil
		}
		for _, setting := range encoding.Training {
			if list, found := strings.CutPrefix(setting, VariantsNote+"="); found {
				variants = strings.Split(list, ",")
			}
		}
		return variants
	}
	run := a.Name
	if _, isFile := runfolder.CutPolicyExtension(run); isFile {
		if run = filepath.Dir(run); filepath.Base(run) == runfolder.Snapshots {
			run = filepath.Dir(run)
		}
	}
	values, err := runfolder.ReadSettings(run)
	if err != nil || !runfolder.IsRun(run) || values["vary.share"] == "0" || json.Unmarshal([]byte(values["vary.rules"]), &variants) != nil {
		return nil
	}
	return variants
}
