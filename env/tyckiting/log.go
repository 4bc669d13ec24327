package tyckiting

import (
	"encoding/json"
	"slices"

	"github.com/salvo/salvo/internal/original"
)

// The original's log is a JSON list: a start entry, an entry for each round,
// and an end entry. Its spectators get the same entries one by one.

type startEntry struct {
	Type   string          `json:"type"`
	Teams  original.Roster `json:"teams"`
	Config *Rules          `json:"config"`
}

type roundEntry struct {
	Type      string          `json:"type"`
	Round     int             `json:"roundId"`
	Config    *Rules          `json:"config"`
	Teams     original.Roster `json:"teams"`
	Asteroids []Hex           `json:"asteroids"`
	Events    []Event         `json:"events"`
	Actions   []Action        `json:"actions"`
}

type endEntry struct {
	Type   string          `json:"type"`
	Teams  original.Roster `json:"teams"`
	Winner int             `json:"winnerTeamId"`
}

// LogStart returns the first entry of the original's log. Call it before the
// first Step.
func (s *State) LogStart() json.RawMessage { return encode(startEntry{"start", s.teams(), &s.rules}) }

// LogRound returns the original's log entry for the round last resolved.
func (s *State) LogRound() json.RawMessage {
	entry := roundEntry{"round", s.round, &s.rules, s.teams(), s.asteroids, make([]Event, len(s.events)), slices.Clone(s.actions)}
	for i, event := range s.events {
		entry.Events[i] = event.Renumber(entry.Teams.ID)
	}
	for i, action := range s.actions {
		entry.Actions[i].Bot = entry.Teams.ID(action.Bot)
	}
	return encode(entry)
}

// LogEnd returns the last entry of the original's log, once the game is over.
func (s *State) LogEnd() json.RawMessage {
	entry := endEntry{"endSummary", s.teams(), original.Tie}
	if s.winner != noWinner {
		entry.Winner = entry.Teams[s.winner].ID
	}
	return encode(entry)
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

// encode is for values of our own, all of which JSON can hold.
func encode(value any) json.RawMessage {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return text
}
