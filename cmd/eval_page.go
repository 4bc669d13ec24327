package cmd

import (
	"fmt"
	"strings"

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
		site := sampler.Tournament(c.Context(), result, printedVerdict(*options, result))
		if err := renderTo(path, site.HTML); err != nil {
			return fmt.Errorf("--html: %w", err)
		}
		fmt.Fprintln(c.ErrOrStderr(), "Wrote", path)
		return nil
	}, nil
}

// printedVerdict prints a result again for its page, so that the page has no wording
// of its own to fall behind the terminal's.
func printedVerdict(options eval.Options, result *eval.Result) viewer.Verdict {
	var remarks, whole strings.Builder
	(&resultPage{Result: result, out: &whole}).print()
	(&resultPage{Result: result, out: &remarks, withoutTables: true}).print()
	capture := &cobra.Command{}
	capture.SetErr(&remarks)
	noteOpponentsMet(capture, options.Agents)
	for _, agent := range options.Agents {
		_ = checkAgent(capture, options.Rules, agent) // it has played, so there can only be a warning
	}
	return viewer.Verdict{Remarks: remarks.String(), Whole: whole.String()}
}
