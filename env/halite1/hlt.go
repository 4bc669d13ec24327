package halite1

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/jsonfile"
)

const replayVersion = 11

// replayFile is the original's .hlt file, in the order of its keys. Frames and moves
// are coded one at a time, to bound memory. The counts are floats because other
// programs save 30 as 30.0.
type replayFile struct {
	Frames      jsonfile.List[json.RawMessage] `json:"frames"` // [frame][y][x] = [owner, strength]
	Height      float64                        `json:"height"`
	Moves       jsonfile.List[json.RawMessage] `json:"moves"` // [turn][y][x]
	NumFrames   float64                        `json:"num_frames"`
	NumPlayers  float64                        `json:"num_players"`
	PlayerNames jsonfile.List[string]          `json:"player_names"`
	Productions json.RawMessage                `json:"productions"` // [y][x]
	Version     float64                        `json:"version"`
	Width       float64                        `json:"width"`
}

// failedStartName is the only trace in a file of a bot that never started.
func failedStartName(seat int) string {
	return fmt.Sprintf("Bot #%d; timed out during Init", playerOf(seat))
}

// detectReplay settles for most of the keys, so that Read can name a missing one.
func detectReplay(top env.Outline) bool {
	found := 0
	for _, key := range []string{"frames", "moves", "productions", "num_frames"} {
		if slices.Contains(top.Keys, key) {
			found++
		}
	}
	return !top.List && found >= 3
}

func writeReplay(w io.Writer, record *env.Record) error {
	file := replayFile{Moves: []json.RawMessage{}, Version: replayVersion}
	final, err := record.ReplayToEnd(func(game env.State, _ []env.Orders) error {
		file.addFrame(game.(*state))
		return nil
	})
	if err != nil {
		return err
	}
	file.finish(final.(*state), record.Agents)
	text, err := json.Marshal(file)
	if err == nil {
		_, err = w.Write(text)
	}
	return err
}

func (f *replayFile) addFrame(game *state) {
	if game.turn < int(f.NumFrames) {
		return // failures to start ended the game without a turn
	}
	board := &game.board
	if game.turn > 0 {
		f.Moves = append(f.Moves, gridText(board.size(), func(text []byte, site int) []byte {
			return appendNumber(text, uint8(game.directions[site]))
		}))
	}
	f.Frames = append(f.Frames, gridText(board.size(), func(text []byte, site int) []byte {
		return appendList(text, []uint8{board.Owner[site], board.Strength[site]})
	}))
	f.NumFrames++
}

func (f *replayFile) finish(game *state, agents []string) {
	f.Width, f.Height, f.NumPlayers = float64(game.board.Width), float64(game.board.Height), float64(game.rules.Players)
	f.Productions = gridText(game.board.size(), func(text []byte, site int) []byte {
		return appendNumber(text, game.board.Production[site])
	})
	for seat, standing := range game.standings {
		name := fmt.Sprintf("Player %d", playerOf(seat))
		if standing.lastFrame == neverStarted {
			name = failedStartName(seat)
		} else if seat < len(agents) {
			name = agents[seat]
		}
		f.PlayerNames = append(f.PlayerNames, name)
	}
}

// gridText writes a list of rows.
func gridText(whole size, appendSite func(text []byte, site int) []byte) []byte {
	text := []byte{'['}
	for y := range whole.height {
		text = append(separated(text), '[')
		for x := range whole.width {
			text = appendSite(separated(text), y*whole.width+x)
		}
		text = append(text, ']')
	}
	return append(text, ']')
}

// separated adds a comma unless a list has just begun.
func separated(text []byte) []byte {
	if text[len(text)-1] == '[' {
		return text
	}
	return append(text, ',')
}
