package cmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/salvo/salvo/cmd/internal/viewer"
	"github.com/salvo/salvo/eval"
)

// planEvalPage returns what writes the page of --html once the games are over.
// It looks at the path before any is played.
func planEvalPage(c *cobra.Command, path string, force bool, options *eval.Options) (func(*eval.Result) error, error) {
	switch {
	case !c.Flags().Changed("html"):
		return func(*eval.Result) error { return nil }, nil
	case !isHTMLName(path):
		return nil, wrongCallf("--html is %q: its name must end in .html", path)
	}
	if err := checkOutFile(path, force || viewer.IsPage(path)); err != nil {
		return nil, fmt.Errorf("--html: %w", err)
	}
	sampler := viewer.NewSampler(options)
	return func(result *eval.Result) error {
		if err := renderTo(path, sampler.Tournament(c.Context(), result).WriteHTML); err != nil {
			return fmt.Errorf("--html: %w", err)
		}
		fmt.Fprintln(c.ErrOrStderr(), "Wrote", path)
		return nil
	}, nil
}
