package games

import (
	"fmt"

	"github.com/salvo/salvo/cmd/internal/facts"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/tiles"
)

func init() {
	facts.Register(facts.Describer{
		Game: tiles.Name, Amount: "floor", Draw: drawTiles,
		Follow: func(env.Rules) facts.Follower { return &tilesFollower{} },
	})
}

type tilesFollower struct{ before *tiles.Position }

func (f *tilesFollower) Next(state env.State, _ []env.Orders) (units, events []facts.Fact) {
	now := state.View(0).(*tiles.View).Position
	for seat, team := range now.Teams {
		for i, monster := range team {
			if f.before != nil && f.before.Teams[seat][i].Dead {
				continue
			}
			unit := facts.Fact{
				Seat: seat, Unit: seat*tiles.TeamSize + i, Kind: "monster",
				X: int(monster.At.Col), Y: int(monster.At.Row), Amount: float64(now.Strength(monster.At)),
			}
			if !monster.Dead {
				units = append(units, unit)
			}
			if f.before != nil && monster.At != f.before.Teams[seat][i].At {
				events = append(events, unit.Event("move", 1))
			}
			if f.before != nil && monster.Dead {
				events = append(events, unit.Event("die", 0))
			}
		}
	}
	f.before = &now
	return units, events
}

func drawTiles(_ env.Rules, state env.State) *facts.Picture {
	now := state.View(0).(*tiles.View).Position
	p := facts.NewPicture(fmt.Sprintf("A has %d monsters, B has %d", now.Living(tiles.Home), now.Living(tiles.Away)), tiles.Size, tiles.Size)
	for y, row := range now.Tiles {
		for x, strength := range row {
			if *p.At(x, y) = (facts.Cell{Text: "."}); strength > 0 {
				*p.At(x, y) = facts.Cell{Text: fmt.Sprint(strength), Ground: facts.Floor.Towards(facts.White, float64(strength)/5)}
			}
		}
	}
	for seat, team := range now.Teams {
		marked := map[tiles.Coord]bool{}
		for _, monster := range team {
			if !monster.Dead && !marked[monster.At] {
				cell := p.At(int(monster.At.Col), int(monster.At.Row))
				cell.Text, cell.Piece, marked[monster.At] = facts.SeatLetter(seat)+cell.Text, facts.SeatColour(seat), true
			}
		}
	}
	return p
}
