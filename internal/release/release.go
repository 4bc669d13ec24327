// Package release says which salvo this is.
package release

import (
	"runtime/debug"
	"slices"
)

// Version is that of the latest release that the source belongs to.
const Version = "0.2.0"

const module = "github.com/salvo/salvo"

// Build is the version that Go recorded for salvo's module, which names the commit
// unless it is a release's. It is empty if Go recorded none, as in 'go run'.
func Build() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return ""
	}
	modules := append([]*debug.Module{&info.Main}, info.Deps...)
	i := slices.IndexFunc(modules, func(m *debug.Module) bool { return m.Path == module })
	if i < 0 || modules[i].Replace != nil || modules[i].Version == "(devel)" {
		return ""
	}
	return modules[i].Version
}
