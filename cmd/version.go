package cmd

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/internal/kernels"
	"github.com/salvo/salvo/internal/release"
)

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print salvo's version, and what it runs on",
		Example: "  salvo version",
		Args:    cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			_, err := fmt.Fprintf(c.OutOrStdout(), "salvo %s\n%s %s/%s, %s kernels\n",
				versionText(), runtime.Version(), runtime.GOOS, runtime.GOARCH, kernels.Name())
			return err
		},
	}
}

func versionText() string {
	if build := release.Build(); build != "" && build != "v"+release.Version {
		return fmt.Sprintf("%s (built from %s)", release.Version, build)
	}
	return release.Version
}
