// Package halite4 is Halite IV, the game of Kaggle's and Two Sigma's 2020
// contest: ships mine a wrapping board, sink heavier ships, and bank their cargo
// at shipyards.
//
// Importing the package registers the game as "halite4". A seat sees a [*View]
// and answers with [*Orders]; as JSON these are Kaggle's observation and action.
package halite4

import (
	"slices"

	"github.com/salvo/salvo/env"
)

// Name is the game's name in the registry.
const Name = "halite4"

// unitTraining is the recipe of the encodings that credit each unit.
var unitTraining = []string{
	"net.depth=3", "credit.units=true", "reward.spending=-6",
	"teacher.updates=60", "teacher.learning_rate=8e-3", "league.every=100", "league.exploit=0",
	"ppo.shards=8", "ppo.max_shards=32", "ppo.growth_updates=2000", "ppo.games=4", "ppo.horizon=16", "ppo.minibatches=4", "ppo.keep=0.25",
	"ppo.learning_rate=2e-3", "ppo.decay_updates=1000", "ppo.gamma=0.99", "ppo.lambda=0.85", "ppo.magnet=0",
	// Games of unequal length drift apart, so that a batch holds all phases of the game.
	"vary.share=0.75",
	"vary.rules=episodeSteps=370,episodeSteps=430,size=25 episodeSteps=345,episodeSteps=310," +
		"size=17 episodeSteps=275 startingHalite=18000,episodeSteps=385 startingHalite=36000",
}

func init() {
	env.Register(env.Game{
		Name:         Name,
		About:        "Halite IV (Kaggle, 2020): fleets mine a wrapping board and hunt heavier ships",
		Version:      1,
		Terms:        rewardTerms,
		DefaultRules: func() env.Rules { return DefaultRules() },
		NewOrders:    func() env.Orders { return new(Orders) },
		Replays:      &env.ReplayFormat{Extension: ".json", Detect: detectEpisode, Read: readEpisode, Write: writeEpisode},
	}, env.Encoding{
		Name:    "fleet",
		About:   "a row for each ship and shipyard, with the board as it sees it",
		Version: 1,
		Legend:  fleetLegend,
		New:     newFleetEncoder,
		Training: slices.Concat(unitTraining, []string{
			"net.width=128", "temperature=0.5", "ppo.entropy=0.02",
			// Ships that only earn for themselves strip the board. These prices make them farm and hunt.
			"reward.income=4", "reward.cargo=2.8", "reward.ships=4", "reward.shipyards=5.5", "reward.rivals=-14", "reward.unripe=-7.5",
			"teacher.agent=miner", "league.opponents=miner,halite20", "league.share=0.15",
		}),
	}, env.Encoding{
		Name:     "farm",
		About:    "the rows of fleet, with the crop round the seat's shipyards and who threatens it; ships step aside for each other",
		Version:  1,
		Legend:   farmLegend,
		New:      newFarmEncoder,
		SelfPlay: true,
		Training: slices.Concat(unitTraining, []string{
			"net.width=160", "net.attention=32", "net.critic=64", "temperature=0.25", "ppo.entropy=0.01",
			"reward.income=5", "reward.cargo=3.5", "reward.ships=8", "reward.shipyards=9.5", "reward.rivals=-24", "reward.unripe=-21",
			// With less weight on the result, a long run follows these prices into timid play, and gets weaker.
			"reward.result=12", "ppo.shaping_decay=1",
			"teacher.agent=corsair", "teacher.weight=0.25", "league.opponents=corsair,halite20,miner", "league.share=0.6",
		}),
	}, env.Encoding{
		Name:    "cells",
		About:   "24 channels over the board, with a ship slot and a shipyard slot in each cell",
		Version: 1,
		Legend:  cellsLegend,
		New:     newEncoder,
		// An observation is 42 KB and many units share one reward, so the network,
		// the batches and the reach of a reward are all small.
		Training: []string{
			"net.width=16", "ppo.games=4", "ppo.horizon=16", "ppo.minibatches=4",
			"ppo.learning_rate=1e-3", "ppo.entropy=0.02", "ppo.gamma=0.97", "ppo.lambda=0.7",
		},
	})
}
