package eval

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/salvo/salvo/env"
)

// attach makes the files that a folder keeps for a game that has just ended, and
// names them in the game. It runs on the worker, since writing a replay can cost
// more than playing it.
func (f *Folder) attach(game *Game, stderr [][]byte) ([]attachment, error) {
	var files []attachment
	for seat, said := range stderr {
		if len(said) > 0 {
			game.Seats[seat].StderrFile = fmt.Sprintf("%s/%06d-seat%d.txt", stderrDir, game.Index, seat)
			files = append(files, attachment{game.Seats[seat].StderrFile, slices.Clone(said)})
		}
	}
	if f.KeepReplay == nil || !f.KeepReplay(*game) {
		return files, nil
	}
	registered, err := env.Lookup(game.Record.Rules.Spec().Game)
	if err != nil || registered.Replays == nil {
		return files, err
	}
	var replay bytes.Buffer
	if err := registered.Replays.Write(&replay, game.Record); err != nil {
		return nil, fmt.Errorf("writing the replay of game %d: %w", game.Index, err)
	}
	game.Replay = fmt.Sprintf("%s/%06d%s", replaysDir, game.Index, registered.Replays.Extension)
	return append(files, attachment{game.Replay, replay.Bytes()}), nil
}

func stderrOf(player env.Player) []byte {
	if talker, ok := player.(env.Talker); ok {
		return talker.Stderr()
	}
	return nil
}
