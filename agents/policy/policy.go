// Package policy is the learned agent: an encoding and a gorgonia network.
package policy

import (
	"errors"

	"github.com/salvo/salvo/env"
)

// Architecture is the shape of a network.
type Architecture struct {
	Width int `json:"width" help:"Units in each hidden layer, or channels in each convolution" range:"1..4096"`
	Depth int `json:"depth" help:"Hidden layers" range:"1..32"`
}

// Policy is a network's weights with all that is needed to play them.
type Policy struct {
	Rules        env.Rules // those it was trained under
	Encoding     string
	Symmetry     bool
	Architecture Architecture
	Weights      []float32
}

var errUnwritten = errors.New("not written yet")

// Load reads a policy file.
func Load(path string) (*Policy, error) { return nil, errUnwritten }

// Decode reads the contents of a policy file.
func Decode(file []byte) (*Policy, error) { return nil, errUnwritten }

// Check says whether the policy can play under these rules. The warning is
// empty unless they differ from those that it was trained under.
func (p *Policy) Check(rules env.Rules) (warning string, err error) { return "", errUnwritten }

// NewPlayer returns a player that samples the policy's actions.
func (p *Policy) NewPlayer(rules env.Rules) (env.Player, error) { return nil, errUnwritten }
