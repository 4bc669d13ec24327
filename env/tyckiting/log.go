package tyckiting

import (
	"encoding/json"

	"github.com/salvo/salvo/env/tyckiting/original"
)

// The original's log is a JSON list: a start entry, an entry for each round,
// and an end entry. Its spectators get the same entries one by one.

type startEntry struct {
	Type   string          `json:"type"`
	Teams  original.Roster `json:"teams"`
	Config *Rules          `json:"config"`
}

type endEntry struct {
	Type   string          `json:"type"`
	Teams  original.Roster `json:"teams"`
	Winner int             `json:"winnerTeamId"`
}

// LogStart returns the first entry of the original's log. Call it before the
// first Step.
func (s *State) LogStart() json.RawMessage {
	return original.Marshal(startEntry{"start", s.teams(), &s.rules})
}

// LogRound returns the original's log entry for the round last resolved.
func (s *State) LogRound() json.RawMessage {
	if s.configText == nil {
		s.configText = original.Marshal(&s.rules)
	}
	teams := s.teams()
	text := make([]byte, 0, 320+200*len(s.bots)+20*len(s.asteroids)+64*len(s.events))
	text = original.AppendInt(text, `{"type":"round","roundId":`, s.round)
	text = append(append(text, `,"config":`...), s.configText...)
	text = original.AppendList(text, `,"teams":`, teams[:], original.Team.Append)
	text = original.AppendList(text, `,"asteroids":`, s.asteroids, func(cell Hex, text []byte) []byte {
		return original.Pos(cell).Append(text)
	})
	text = original.AppendList(text, `,"events":`, s.events, func(event Event, text []byte) []byte {
		return event.Renumber(teams.ID).appendJSON(text)
	})
	text = original.AppendList(text, `,"actions":`, s.actions, func(action Action, text []byte) []byte {
		text = append(append(text, `{"type":"`...), action.Kind.String()...)
		text = original.AppendInt(text, `","botId":`, teams.ID(action.Bot))
		return append(original.Pos(action.Pos).Append(append(text, `,"pos":`...)), '}')
	})
	return append(text, '}')
}

// LogEnd returns the last entry of the original's log, once the game is over.
func (s *State) LogEnd() json.RawMessage {
	entry := endEntry{"endSummary", s.teams(), original.Tie}
	if s.winner != noWinner {
		entry.Winner = entry.Teams[s.winner].ID
	}
	return original.Marshal(entry)
}

// teams returns the roster with the bots as they are now.
func (s *State) teams() original.Roster {
	if s.roster == nil {
		s.roster = usualRoster(s.rules.Bots, "red", "blue")
	}
	for id, bot := range s.bots {
		listed := s.roster.Bot(id)
		listed.TeamID = s.roster[s.seatOf(id)].ID
		listed.Set(original.Pos(bot.Pos), bot.HP)
	}
	return *s.roster
}

func usualRoster(bots int, first, second string) *original.Roster {
	return &original.Roster{original.NewTeam(first, 0, 0, bots), original.NewTeam(second, 1, bots, bots)}
}
