// Package halite1 is Halite I, the 2016 contest by Michael Truell and Benjamin
// Spector at Two Sigma: one to six players grow across a map that wraps, and
// each gives a direction to every site that it owns.
//
// Importing the package registers the game "halite1". A player is given a
// [*View] and answers with [*Orders]. Seat n is the original's player n+1.
package halite1

import "github.com/salvo/salvo/env"

// Name is the game's name in the registry.
const Name = "halite1"

// A step holds hundreds of decisions and costs a convolution over the map, so
// the network is narrow, the batches are small and each unit's entropy counts
// for little.
var training = []string{
	"net.width=32", "net.depth=2",
	"ppo.games=2", "ppo.horizon=16", "ppo.minibatches=4",
	"ppo.learning_rate=0.005", "ppo.entropy=0.003", "ppo.gamma=0.98", "ppo.lambda=0.5",
}

func init() {
	env.Register(
		env.Game{
			Name:         Name,
			About:        "Halite I: grow, merge and fight for the sites of a wrapping map; 1 to 6 players",
			Version:      1,
			Terms:        rewardTerms,
			DefaultRules: func() env.Rules { return DefaultRules() },
			NewOrders:    func() env.Orders { return &Orders{} },
			Replays:      &env.ReplayFormat{Extension: ".hlt", Detect: detectReplay, Read: readReplay, Write: writeReplay},
		},
		env.Encoding{
			Name:     "sites",
			About:    "planes over the map and a direction for each piece; futile moves are masked",
			Version:  1,
			New:      encoderMaker(true),
			Training: training,
		},
		env.Encoding{
			Name:     "sites-all",
			About:    "the same planes, with all five directions open to every piece",
			Version:  1,
			New:      encoderMaker(false),
			Training: training,
		},
	)
}
