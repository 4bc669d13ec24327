package host

import (
	"os"
	"slices"
	"strings"

	"github.com/salvo/salvo/internal/remote"
)

// inherited leaves out the cluster's token, as what a program prints goes into logs and results.
func inherited() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return strings.EqualFold(name, remote.TokenVariable) // as on Windows
	})
}
