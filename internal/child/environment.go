package child

import (
	"os"
	"slices"
	"strings"
)

// TokenVariable holds a cluster's token. No program inherits it, as what one prints
// goes into logs and results.
const TokenVariable = "SALVO_CLUSTER_TOKEN"

func inherited() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return strings.EqualFold(name, TokenVariable) // as on Windows
	})
}
