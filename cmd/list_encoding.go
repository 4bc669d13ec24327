package cmd

import (
	"fmt"
	"io"

	"github.com/salvo/salvo/env"
)

// listEncoding gives the shapes of an encoding's tensors, and the meaning of each entry.
func listEncoding(w io.Writer, encoding *env.Encoding, rules env.Rules) error {
	encoder, err := encoding.New(rules, env.EncoderOptions{})
	if err != nil {
		return err
	}
	layout, legend := encoder.Layout(), encoding.Legend
	fmt.Fprintf(w, "%s (version %d) - %s\n", encoding.Name, encoding.Version, encoding.About)
	fmt.Fprintf(w, "Form %s: features %v, scalars [%d], mask [%d %d]\n", layout.Form, layout.Shape, layout.Scalars(), layout.Units, layout.Actions)
	if legend.Notes != "" {
		fmt.Fprintf(w, "\n%s\n", legend.Notes)
	}
	actions := "Actions"
	if layout.Form == env.CellActions {
		actions = fmt.Sprintf("Kinds of action, where action = (row*%d + column)*%d + kind", layout.Shape[1], len(layout.ActionNames))
	}
	listNames(w, "Features, along the last axis", layout.FeatureNames, legend.Features)
	listNames(w, "Scalars", layout.ScalarNames, legend.Scalars)
	listNames(w, actions, layout.ActionNames, legend.Actions)
	return nil
}

// listNames gives a meaning once for all the names in a row that share it.
func listNames(w io.Writer, title string, names []string, meanings env.Meanings) {
	if len(names) > 0 {
		fmt.Fprintf(w, "\n%s\n", title)
	}
	above := ""
	for i, name := range names {
		meaning := meanings.Of(name)
		shown := meaning
		if meaning == above && meaning != "" {
			shown = `"`
		}
		fmt.Fprintf(w, "  %d\t%s\t%s\n", i, name, shown)
		above = meaning
	}
}
