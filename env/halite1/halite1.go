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

// The recipe: imitate a bot, and then improve by PPO with credit for each piece, at
// first on a smaller map. Some imitation goes on, or the learner comes to hoard its
// strength and leave poor sites. The channels do the seeing, so no convolution
// runs over the whole board.
var training = []string{
	"net.depth=1", "net.unit_width=128", "temperature=0.1", "max_turns=200",
	"teacher.agent=potential", "teacher.updates=150", "teacher.learning_rate=0.004",
	"teacher.weight=0.08", "teacher.decay=0",
	"warmup.rules=width=24 height=24", "warmup.updates=2500",
	"league.opponents=potential", "league.share=0.35", "league.past=0",
	"reward.rival_wealth=-1.1", "reward.territory=0.25", "reward.production=0.5",
	"credit.units=true",
	"ppo.optimizer=adam", "ppo.gamma=0.99", "ppo.magnet=0", "league.exploit=0", "ppo.max_shards=4", "ppo.games=4", "ppo.horizon=16", "ppo.minibatches=8", "ppo.average=0.15",
	"ppo.learning_rate=0.001", "ppo.decay_updates=400", "ppo.entropy=0.003", "ppo.lambda=0.7", "ppo.value=4",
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
			About:    "planes over the map and a direction for each piece; futile moves are masked, and pile-ups held back",
			Version:  2,
			Legend:   legend,
			New:      encoderMaker(true),
			Training: training,
		},
		env.Encoding{
			Name:     "sites-all",
			About:    "the same planes, with all five directions open to every piece",
			Version:  2,
			Legend:   legend,
			New:      encoderMaker(false),
			Training: training,
		},
	)
}
