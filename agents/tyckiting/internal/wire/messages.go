// Package wire is the WebSocket protocol of Futurice's Space Tyckiting server:
// its messages, and a listener that no client can stall.
package wire

import (
	"fmt"
	"time"

	"github.com/salvo/salvo/env/tyckiting"
	"github.com/salvo/salvo/env/tyckiting/original"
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
	return original.Marshal(struct {
		Type   string           `json:"type"`
		TeamID int              `json:"teamId"`
		Config *tyckiting.Rules `json:"config"`
	}{"connected", teamID, rules})
}

func refusal(text string) []byte {
	return original.Marshal(struct {
		Type string `json:"type"`
		Data string `json:"data"`
	}{"error", text})
}

// Join is a client's request for a seat.
func Join(name string) []byte {
	return original.Marshal(struct {
		Type     string `json:"type"`
		TeamName string `json:"teamName"`
	}{"join", name})
}

// Actions is a client's answer to a round.
func Actions(round int, orders tyckiting.Orders) []byte {
	return original.Marshal(struct {
		Type    string           `json:"type"`
		Round   int              `json:"roundId"`
		Actions tyckiting.Orders `json:"actions"`
	}{"actions", round, orders})
}

// Encoder words one team's views as the original's messages.
type Encoder struct {
	roster *original.Roster
	you    original.Team
	rivals [1]Rival
	events []tyckiting.Event
	random rng.Stream

	configText []byte
	rivalsText []byte // nil when it is out of date
}

// NewEncoder takes names and ids from the roster. The seed shuffles events.
func NewEncoder(rules *tyckiting.Rules, roster *original.Roster, seat int, seed uint64) *Encoder {
	own, other := roster[seat], roster[1-seat]
	own.Bots = append([]original.Bot{}, own.Bots...)
	rival := Rival{Name: other.Name, ID: other.ID}
	for _, bot := range other.Bots {
		rival.Bots = append(rival.Bots, RivalBot{ID: bot.ID, Name: bot.Name, TeamID: other.ID})
	}
	return &Encoder{roster: roster, you: own, rivals: [1]Rival{rival}, random: rng.New(seed), configText: original.Marshal(rules)}
}

func (n *Encoder) look(view *tyckiting.View) {
	for i, bot := range view.Bots {
		n.you.Bots[i].Set(original.Pos(bot.Pos), bot.HP)
		if enemy := &n.rivals[0].Bots[i]; enemy.Alive != view.EnemyAlive[i] {
			enemy.Alive, n.rivalsText = view.EnemyAlive[i], nil
		}
	}
	if n.rivalsText == nil {
		n.rivalsText = original.Marshal(n.rivals)
	}
}

// Start takes the view of round 0, in which nothing has moved yet.
func (n *Encoder) Start(view *tyckiting.View) []byte {
	n.look(view)
	return fmt.Appendf(nil, `{"type":"start","you":%s,"config":%s,"otherTeams":%s}`, n.you.Append(nil), n.configText, n.rivalsText)
}

// Events tells of a round.
func (n *Encoder) Events(view *tyckiting.View) []byte {
	n.look(view)
	n.events = append(n.events[:0], view.Events...)
	rng.Shuffle(&n.random, n.events)
	text := make([]byte, 0, 128+len(n.configText)+3*len(n.rivalsText)+64*len(n.events))
	text = original.AppendInt(text, `{"type":"events","roundId":`, view.Round)
	text = append(append(text, `,"config":`...), n.configText...)
	text = n.you.Append(append(text, `,"you":`...))
	text = append(append(text, `,"otherTeams":`...), n.rivalsText...)
	text = original.AppendList(text, `,"events":`, n.events, func(event tyckiting.Event, text []byte) []byte {
		item, _ := event.Renumber(n.roster.ID).MarshalJSON() // it cannot fail
		return append(text, item...)
	})
	return append(text, '}')
}

// End follows the last Events, and takes the team's own score.
func (n *Encoder) End(score float64) []byte {
	winner := original.Tie
	if score > 0.5 {
		winner = n.you.ID
	} else if score < 0.5 {
		winner = n.rivals[0].ID
	}
	return original.Marshal(struct {
		Type   string        `json:"type"`
		You    original.Team `json:"you"`
		Winner int           `json:"winnerTeamId"`
	}{"end", n.you, winner})
}
