package cmd

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/settings"
)

// settingsFlags are --config and --set, which every command that plays takes.
type settingsFlags struct {
	file        string
	assignments []string
}

func addSettingsFlags(c *cobra.Command) *settingsFlags {
	f := &settingsFlags{}
	c.Flags().StringVar(&f.file, "config", "", "a TOML `FILE` of settings; see 'salvo config GAME'")
	c.Flags().StringArrayVar(&f.assignments, "set", nil, "change one setting, as `key=value`; may be repeated")
	return f
}

// envConfig returns the rules, encoding and reward weights that the flags ask for.
func (f *settingsFlags) envConfig(game string) (env.Config, error) {
	config, err := env.DefaultConfig(game)
	if err != nil {
		return config, wrongCall(err)
	}
	changes, err := settings.ParseAssignments("--set", f.assignments)
	if err == nil {
		err = settings.Of("rules", config.Rules).Apply(changes)
	}
	if err == nil {
		_, _, err = config.Resolve()
	}
	if err != nil {
		return config, wrongCall(err)
	}
	return config, nil
}

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
