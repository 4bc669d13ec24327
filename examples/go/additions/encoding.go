package additions

import (
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/tyckiting"
)

func init() {
	env.RegisterExtension(tyckiting.Name, env.Extension{
		Base: "tracks", Name: "crowding", About: "tracks, and how many mates one blast could catch with each bot", Version: 1,
		Features: []string{"mates_in_blast"},
		New: func(rules env.Rules) env.Observer {
			reach := 2 * rules.(*tyckiting.Rules).Cannon
			return func(view env.View, _ int, _, added env.Observation) {
				bots := view.(*tyckiting.View).Bots
				for row, bot := range bots {
					for _, mate := range bots {
						if mate.ID != bot.ID && bot.HP > 0 && mate.HP > 0 && bot.Pos.Dist(mate.Pos) <= reach {
							added.Features[row]++
						}
					}
				}
			}
		},
	})
}
