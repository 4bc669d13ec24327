package cmd

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/settings"
	"github.com/salvo/salvo/train"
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

func (f *settingsFlags) sources(c *cobra.Command) train.Sources {
	return train.Sources{File: f.file, Set: f.assignments, OnWarning: func(message string) { warnf(c, "%s", message) }}
}

// rules returns those that the flags ask for.
func (f *settingsFlags) rules(c *cobra.Command, game string) (env.Rules, error) {
	loaded, err := loadSettings(f.sources(c), game, train.Sources.Settings)
	if err != nil {
		return nil, err
	}
	return loaded.Rules, f.checkUsed(c, "rules")
}

// checkUsed refuses a --set outside the sections that the command reads. A
// config file may hold any, as it also serves training.
func (f *settingsFlags) checkUsed(c *cobra.Command, sections ...string) error {
	for _, assignment := range f.assignments {
		key, _, _ := strings.Cut(assignment, "=")
		switch section, _, _ := strings.Cut(settings.Fold(key), "."); {
		case slices.Contains(sections, section):
		case section == "seed" && c.Flags().Lookup("seed") != nil:
			return wrongCallf("the setting seed is for training: give %s its seed with --seed", c.Name())
		default:
			return wrongCallf("--set %s has no effect on %s, which reads only %s.*: leave it out", key, c.Name(), strings.Join(sections, ".*, "))
		}
	}
	return nil
}

type settingsLoader func(sources train.Sources, game string) (*train.Settings, error)

// trainable adds the checks that only training needs.
func trainable(load settingsLoader) settingsLoader {
	return func(sources train.Sources, game string) (*train.Settings, error) {
		settings, err := load(sources, game)
		if err != nil {
			return nil, err
		}
		if settings.League.Opponents, err = expandAgents(game, settings.League.Opponents); err != nil {
			return nil, fmt.Errorf("league.opponents: %w", err)
		}
		return settings, settings.Check()
	}
}

// loadSettings calls an error a wrong call if it comes up without the file too,
// and otherwise blames the file.
func loadSettings[S any](sources train.Sources, game string, load func(train.Sources, string) (*S, error)) (*S, error) {
	settings, err := load(sources, game)
	if err == nil {
		return settings, nil
	}
	file := sources.File
	sources.File = ""
	switch _, typed := load(sources, game); {
	case typed == nil || typed.Error() != err.Error():
	case errors.Is(err, fs.ErrNotExist):
		return nil, err
	default:
		return nil, wrongCall(err)
	}
	message := err.Error() // as text, since the same words in a flag would be a wrong call
	if !strings.Contains(message, file) {
		message = file + ": " + message
	}
	return nil, errors.New(message)
}

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
