// Package original holds the JSON forms in which Futurice's Space Tyckiting
// server describes teams, on the wire and in its log.
//
// The engine numbers bots by index: the first team's, then the second's. The
// original's ids follow the order of joining instead. A [Roster] translates.
package original

import (
	"fmt"
	"strconv"
)

// Tie stands in place of the winner's team id when there is no winner.
const Tie = -1

// Pos is a cell. It converts to and from the engine's Hex.
type Pos struct {
	X int `json:"x"`
	Y int `json:"y"`
}

// Bot is a bot as its own team and the log show it.
type Bot struct {
	ID     int    `json:"botId"`
	Name   string `json:"name"`
	TeamID int    `json:"teamId"`
	Alive  bool   `json:"alive"`
	Pos    Pos    `json:"pos"`
	HP     int    `json:"hp"`
}

// Set gives the bot a place and hit points, and with them its Alive.
func (b *Bot) Set(pos Pos, hp int) { b.Pos, b.HP, b.Alive = pos, hp, hp > 0 }

// Team is a team as it sees itself and as the log shows it.
type Team struct {
	Name string `json:"name"`
	ID   int    `json:"teamId"`
	Bots []Bot  `json:"bots"`
}

// NewTeam numbers a team's bots from firstBot on, and gives them the names that
// the original gives by default.
func NewTeam(name string, id, firstBot, bots int) Team {
	team := Team{Name: name, ID: id, Bots: make([]Bot, bots)}
	for i := range team.Bots {
		team.Bots[i] = Bot{ID: firstBot + i, Name: name + " " + strconv.Itoa(i+1), TeamID: id}
	}
	return team
}

// Roster is both teams, in the order in which they connected. They have the
// same number of bots.
type Roster [2]Team

// Bot returns the bot with an index of the engine's.
func (r *Roster) Bot(index int) *Bot {
	size := len(r[0].Bots)
	return &r[index/size].Bots[index%size]
}

// ID turns an index of the engine's into the original's bot id.
func (r *Roster) ID(index int) int { return r.Bot(index).ID }

// Index is the inverse of ID. An unknown id gives the first index past the last
// bot, whose actions the engine drops.
func (r *Roster) Index(id int) int {
	index := 0
	for _, team := range r {
		for i := range team.Bots {
			if team.Bots[i].ID == id {
				return index
			}
			index++
		}
	}
	return index
}

// Check reports ids that the original could not have given to two teams of a
// number of bots.
func (r *Roster) Check(bots int) error {
	taken := map[int]bool{}
	for seat, team := range r {
		if len(team.Bots) != bots {
			return fmt.Errorf("teams[%d] has %d bots, and the config says %d", seat, len(team.Bots), bots)
		}
		if team.ID < 0 || seat > 0 && team.ID == r[0].ID {
			return fmt.Errorf("teams[%d].teamId is %d, which is negative or the other team's", seat, team.ID)
		}
		for i, bot := range team.Bots {
			if bot.ID < 0 || taken[bot.ID] || i > 0 && bot.ID < team.Bots[i-1].ID {
				return fmt.Errorf("teams[%d].bots[%d].botId is %d: ids are distinct, from 0 up, and rise within a team", seat, i, bot.ID)
			}
			taken[bot.ID] = true
		}
	}
	return nil
}

// Start is the position that the engine's State.Load takes as JSON. Of each bot
// it reads the id, name and place.
type Start struct {
	Teams     Roster `json:"teams"`
	Asteroids []Pos  `json:"asteroids"`
}
