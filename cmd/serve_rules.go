package cmd

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/replays"
	"github.com/salvo/salvo/env/tyckiting"
	"github.com/salvo/salvo/internal/jsonfile"
	"github.com/salvo/salvo/internal/settings"
	"github.com/salvo/salvo/internal/textfile"
)

const maxServerConfig = 1 << 20

// originalRuleFlags are the original server's flags that set one rule each.
var originalRuleFlags = []struct{ name, short, key, usage string }{
	{"rule-rounds", "", "maxCount", "end the game after round `N` (default 200)"},
	{"rule-asteroids", "", "asteroids", "place `N` asteroids (default 0)"},
	{"rule-field-radius", "", "fieldRadius", "give the field a radius of `N` (default 14)"},
	{"rule-bot-count", "", "bots", "give each team `N` bots (default 3)"},
	{"delay", "d", "loopTime", "wait `MS` milliseconds for a round's actions (default 300)"},
	{"overdrive", "o", "noWait", "resolve a round once both teams have answered, if `BOOL` is true"},
}

type serveRuleFlags struct {
	settings *settingsFlags
	file     string
	start    string
}

func addServeRuleFlags(c *cobra.Command) *serveRuleFlags {
	f := &serveRuleFlags{settings: addSettingsFlags(c)}
	c.Flags().StringVarP(&f.file, "file", "f", "", "the original's config: a JSON `FILE` of rules")
	c.Flags().StringVar(&f.start, "start", "", "begin from the rules and cells of this `LOG`")
	for _, flag := range originalRuleFlags {
		c.Flags().StringP(flag.name, flag.short, "", flag.usage)
	}
	return f
}

// resolve turns every source into assignments, so that rules which must fit
// together are checked only when all are known.
func (f *serveRuleFlags) resolve(c *cobra.Command) (*tyckiting.Rules, json.RawMessage, error) {
	start, fromLog, err := readStart(f.start)
	if err != nil {
		return nil, nil, err
	}
	fromFile, err := readServerConfig(f.file)
	if err != nil {
		return nil, nil, err
	}
	merged := *f.settings
	merged.assignments = slices.Concat(fromLog, fromFile, merged.assignments)
	for _, flag := range originalRuleFlags {
		if !c.Flags().Changed(flag.name) {
			continue
		}
		value := c.Flags().Lookup(flag.name).Value.String()
		if flag.key == "noWait" && value != "true" && value != "false" {
			warnf(c, "--overdrive %q means false, as in the original: write true to turn it on", value)
			value = "false"
		}
		if err := settings.Of("rules", tyckiting.DefaultRules()).Set("rules."+flag.key, value); err != nil {
			return nil, nil, wrongCallf("--%s: %w", flag.name, err)
		}
		merged.assignments = append(merged.assignments, "rules."+flag.key+"="+value)
	}
	rules, err := merged.rules(c, tyckiting.Name)
	if err != nil {
		return nil, nil, err
	}
	if err := (&env.Record{Start: start}).Begin(rules.NewState()); err != nil {
		return nil, nil, wrongCallf("the start of %s does not fit these rules: %w", f.start, err)
	}
	return rules.(*tyckiting.Rules), start, nil
}

func readServerConfig(path string) (assignments []string, err error) {
	if path == "" {
		return nil, nil
	}
	text, err := textfile.Read(path, maxServerConfig)
	if err != nil {
		return nil, err
	}
	var values map[string]any
	if err := cmp.Or(jsonfile.Unmarshal(text, &values), settings.ApplyJSON("", tyckiting.DefaultRules(), text)); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for key, value := range values {
		assignments = append(assignments, fmt.Sprintf("rules.%s=%v", key, value))
	}
	return assignments, nil
}

func readStart(path string) (start json.RawMessage, assignments []string, err error) {
	if path == "" {
		return nil, nil, nil
	}
	record, err := replays.Read(path)
	if err != nil {
		return nil, nil, err
	}
	if game := record.Rules.Spec().Game; game != tyckiting.Name {
		return nil, nil, fmt.Errorf("%s is a replay of %s, not of %s", path, game, tyckiting.Name)
	}
	return record.Start, settings.Of("rules", record.Rules).Assignments(), nil
}
