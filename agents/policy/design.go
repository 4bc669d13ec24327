package policy

import (
	"fmt"
	"slices"
	"sync"

	"github.com/salvo/salvo/internal/suggest"
)

// Design describes a network to the registry. The setting net.name chooses it.
type Design struct {
	Name  string
	About string // one line, for listings
	// Version rises whenever the same weights would give other outputs.
	Version int
	// Build adds the hidden layers, from the observation x on, and returns the last.
	// The head that gives logits and a value is added to that. Build is called many
	// times, from any goroutine, and must do the same for the same layout and
	// architecture. It returns an error for a layout that it cannot read.
	Build func(b *Builder, x Matrix) (Matrix, error)
}

var registry struct {
	sync.RWMutex
	designs []Design
}

// Register adds a network, for any game. It panics if the name is empty or taken.
func Register(design Design) {
	registry.Lock()
	defer registry.Unlock()
	if design.Name == "" || design.Build == nil {
		panic("policy: a network needs a Name and a Build")
	}
	if slices.ContainsFunc(registry.designs, func(d Design) bool { return d.Name == design.Name }) {
		panic(fmt.Sprintf("policy: network %q is registered twice", design.Name))
	}
	registry.designs = append(registry.designs, design)
}

// Designs lists the registered networks in the order of their registration. The
// standard one, which has no name, is not among them.
func Designs() []Design {
	registry.RLock()
	defer registry.RUnlock()
	return slices.Clone(registry.designs)
}

func findDesign(name string) (Design, error) {
	if name == "" {
		return Design{Build: func(b *Builder, x Matrix) (Matrix, error) { return b.Standard(x), nil }}, nil
	}
	var names []string
	for _, design := range Designs() {
		if design.Name == name {
			return design, nil
		}
		names = append(names, design.Name)
	}
	return Design{}, suggest.Unknown("network", name, names)
}
