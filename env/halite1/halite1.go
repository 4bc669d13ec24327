// Package halite1 is Halite I, the 2016 contest by Michael Truell and Benjamin
// Spector at Two Sigma: one to six players grow across a map that wraps, and
// each gives a direction to every site that it owns.
//
// Importing the package registers the game "halite1". A player is given a
// [*View] and answers with [*Orders]. Seat n is the original's player n+1.
package halite1

import (
	"slices"

	"github.com/salvo/salvo/env"
)

// Name is the game's name in the registry.
const Name = "halite1"

// The recipe: imitate a bot, and then improve by PPO with credit for each piece, at
// first on a smaller map. The channels do the seeing, so no convolution runs over the whole board.
var training = []string{
	"net.depth=1", "net.unit_width=128", "temperature=0.1", "credit.units=true",
	"reward.rival_wealth=-1.1", "reward.territory=0.25", "reward.production=0.5",
	"teacher.updates=100", "teacher.learning_rate=0.008", "teacher.weight=0.08",
	"league.share=0.35", "league.past=0", "league.exploit=0",
	"ppo.horizon=16", "ppo.minibatches=4", "ppo.keep=0.2", "ppo.average=0.15", "ppo.gamma=0.99", "ppo.lambda=0.7",
	"ppo.learning_rate=0.002", "ppo.decay_updates=400", "ppo.entropy=0.003", "ppo.magnet=0", "ppo.value=4",
}

// Without truces, a learner keeps to duels.
var duelTraining = slices.Concat(training, []string{
	"teacher.agent=potential", "league.opponents=potential", "max_turns=200",
	"warmup.rules=width=24 height=24", "warmup.updates=1250", "ppo.shards=8", "ppo.max_shards=8", "ppo.games=4",
})

var tableTraining = slices.Concat(training, []string{
	"teacher.agent=tactician", "league.opponents=tactician,potential", "ppo.entropy=0.006",
	// Hundreds of pieces share one result, whose noise at full weight undoes most of what they learn.
	"net.critic=64", "reward.result=0.15", "ppo.shaping_decay=0.25",
	"warmup.rules=width=20 height=20", "warmup.updates=500", "ppo.shards=12", "ppo.max_shards=12", "ppo.games=2",
	"vary.share=0.75",
	"vary.rules=width=20 height=20,players=4,width=25 height=25,players=3 width=25 height=25,width=50 height=50," +
		"players=6 width=35 height=35,players=1 width=25 height=25,players=5,players=4 width=20 height=20",
})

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
			New:      encoderMaker(manner{pruned: true}),
			Training: duelTraining,
		},
		env.Encoding{
			Name:     "sites-all",
			About:    "the same planes, with all five directions open to every piece",
			Version:  2,
			Legend:   legend,
			New:      encoderMaker(manner{}),
			Training: duelTraining,
		},
		env.Encoding{
			Name:     "truce",
			About:    "as sites, but the walls of rivals that it is no time to fight are masked, and pieces are led past them",
			Version:  1,
			Legend:   legend,
			New:      encoderMaker(manner{pruned: true, peaceful: true}),
			SelfPlay: true,
			Training: tableTraining,
		},
	)
}
