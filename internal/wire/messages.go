// Package wire is the WebSocket protocol of Futurice's Space Tyckiting server:
// its messages, and a listener that no client can stall.
package wire

import (
	"encoding/json"
	"time"

	"github.com/salvo/salvo/env/tyckiting"
	"github.com/salvo/salvo/internal/original"
	"github.com/salvo/salvo/internal/rng"
)

// StartPause is the original's wait between "start" and round 0. It keeps a
// client that answers both from being a round out of step.
const StartPause = 200 * time.Millisecond

// RoundTime is how long a round waits for actions.
func RoundTime(rules *tyckiting.Rules) time.Duration {
	return time.Duration(rules.LoopTime) * time.Millisecond
}

// Rival is a team as its enemy sees it.
type Rival struct {
	Name string     `json:"name"`
	ID   int        `json:"teamId"`
	Bots []RivalBot `json:"bots"`
}

// RivalBot is a bot as its enemy sees it.
type RivalBot struct {
	ID     int    `json:"botId"`
	Name   string `json:"name"`
	TeamID int    `json:"teamId"`
	Alive  bool   `json:"alive"`
}

// Connected is the server's greeting.
func Connected(teamID int, rules *tyckiting.Rules) []byte {
	return encode(struct {
		Type   string           `json:"type"`
		TeamID int              `json:"teamId"`
		Config *tyckiting.Rules `json:"config"`
	}{"connected", teamID, rules})
}

func refusal(text string) []byte {
	return encode(struct {
		Type string `json:"type"`
		Data string `json:"data"`
	}{"error", text})
}

// Join is a client's request for a seat.
func Join(name string) []byte {
	return encode(struct {
		Type     string `json:"type"`
		TeamName string `json:"teamName"`
	}{"join", name})
}

// Actions is a client's answer to a round.
func Actions(round int, orders tyckiting.Orders) []byte {
	return encode(struct {
		Type    string           `json:"type"`
		Round   int              `json:"roundId"`
		Actions tyckiting.Orders `json:"actions"`
	}{"actions", round, orders})
}

// Narrator words one team's views as the original's messages.
type Narrator struct {
	rules  *tyckiting.Rules
	roster *original.Roster
	you    original.Team
	rivals [1]Rival
	events []tyckiting.Event
	random rng.Stream
}

// NewNarrator takes names and ids from the roster. The seed shuffles events.
func NewNarrator(rules *tyckiting.Rules, roster *original.Roster, seat int, seed uint64) *Narrator {
	own, other := roster[seat], roster[1-seat]
	own.Bots = append([]original.Bot{}, own.Bots...)
	rival := Rival{Name: other.Name, ID: other.ID}
	for _, bot := range other.Bots {
		rival.Bots = append(rival.Bots, RivalBot{ID: bot.ID, Name: bot.Name, TeamID: other.ID})
	}
	return &Narrator{rules: rules, roster: roster, you: own, rivals: [1]Rival{rival}, events: []tyckiting.Event{}, random: rng.New(seed)}
}

func (n *Narrator) look(view *tyckiting.View) {
	for i, bot := range view.Bots {
		n.you.Bots[i].Set(original.Pos(bot.Pos), bot.HP)
		n.rivals[0].Bots[i].Alive = view.EnemyAlive[i]
	}
}

// Start takes the view of round 0, in which nothing has moved yet.
func (n *Narrator) Start(view *tyckiting.View) []byte {
	n.look(view)
	return encode(struct {
		Type   string           `json:"type"`
		You    original.Team    `json:"you"`
		Config *tyckiting.Rules `json:"config"`
		Rivals [1]Rival         `json:"otherTeams"`
	}{"start", n.you, n.rules, n.rivals})
}

// Events tells of a round.
func (n *Narrator) Events(view *tyckiting.View) []byte {
	n.look(view)
	n.events = n.events[:0]
	for _, event := range view.Events {
		n.events = append(n.events, event.Renumber(n.roster.ID))
	}
	rng.Shuffle(&n.random, n.events)
	return encode(struct {
		Type   string            `json:"type"`
		Round  int               `json:"roundId"`
		Config *tyckiting.Rules  `json:"config"`
		You    original.Team     `json:"you"`
		Rivals [1]Rival          `json:"otherTeams"`
		Events []tyckiting.Event `json:"events"`
	}{"events", view.Round, n.rules, n.you, n.rivals, n.events})
}

// End follows the last Events, and takes the team's own score.
func (n *Narrator) End(score float64) []byte {
	winner := original.Tie
	if score > 0.5 {
		winner = n.you.ID
	} else if score < 0.5 {
		winner = n.rivals[0].ID
	}
	return encode(struct {
		Type   string        `json:"type"`
		You    original.Team `json:"you"`
		Winner int           `json:"winnerTeamId"`
	}{"end", n.you, winner})
}

// encode is for values of our own, all of which JSON can hold.
func encode(message any) []byte {
	text, err := json.Marshal(message)
	if err != nil {
		panic(err)
	}
	return text
}
