package cmd

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/train"
)

func newConfigCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "config GAME",
		Short: "Print every setting with its value and meaning, as a config file",
		Example: `  salvo config tyckiting > mine.toml
  salvo config tyckiting --set encoding.name=planes`,
		Args: argumentCount(1, 1, "name one game"),
	}
	flags := addSettingsFlags(c)
	c.RunE = func(c *cobra.Command, args []string) error {
		settings, err := loadSettings(flags.sources(c), args[0], train.Sources.Settings)
		if err != nil {
			return err
		}
		_, err = io.WriteString(c.OutOrStdout(), settings.TOML())
		return err
	}
	return c
}
