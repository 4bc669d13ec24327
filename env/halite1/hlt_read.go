package halite1

import (
	"fmt"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/jsondiff"
)

// replay is an .hlt file with its arrays flattened.
type replay struct {
	size
	names       []string
	frameCount  int
	productions []uint8
	frames      []uint8 // owner and strength in turn
	moves       []uint8
}

func readReplay(text []byte) (*env.Record, error) {
	file, err := parseReplay(text)
	if err != nil {
		return nil, err
	}
	return file.verify()
}

func parseReplay(text []byte) (*replay, error) {
	var file replayFile
	if err := jsondiff.Unmarshal(text, &file); err != nil {
		return nil, err
	}
	if err := file.checkHeader(); err != nil {
		return nil, err
	}
	r := &replay{size: size{file.Width, file.Height}, names: file.PlayerNames, frameCount: file.NumFrames}
	rows, columns := axis{file.Height, "height"}, axis{file.Width, "width"}
	var err error
	if r.productions, err = readArray("productions", file.Productions, rows, columns); err != nil {
		return nil, err
	}
	if r.frames, err = readArray("frames", file.Frames, axis{file.NumFrames, "num_frames"}, rows, columns, axis{2, "[owner, strength]"}); err != nil {
		return nil, err
	}
	r.moves, err = readArray("moves", file.Moves, axis{file.NumFrames - 1, "num_frames"}, rows, columns)
	return r, err
}

func (f *replayFile) checkHeader() error {
	switch {
	case f.Version == 0:
		return fmt.Errorf("the key \"version\" is missing or 0, and must be %d", replayVersion)
	case f.Version != replayVersion:
		return fmt.Errorf("the replay has version %d, and only version %d can be read", f.Version, replayVersion)
	case f.NumPlayers < 1 || f.NumPlayers > MaxPlayers:
		return fmt.Errorf("num_players is %d, and must be from 1 to %d", f.NumPlayers, MaxPlayers)
	case len(f.PlayerNames) != f.NumPlayers:
		return fmt.Errorf("player_names has %d entries, but num_players is %d", len(f.PlayerNames), f.NumPlayers)
	case f.NumFrames < 1:
		return fmt.Errorf("num_frames is %d, and must be at least 1", f.NumFrames)
	}
	return size{f.Width, f.Height}.check()
}

func (r *replay) frame(index int) []uint8 { return r.frames[2*index*r.sites():][:2*r.sites()] }

func (r *replay) start() *Board {
	board := &Board{}
	board.resize(r.size)
	copy(board.Production, r.productions)
	for site := range board.Owner {
		board.Owner[site], board.Strength[site] = r.frames[2*site], r.frames[2*site+1]
	}
	return board
}

// place words a site as the file indexes it.
func (s size) place(site int) string { return fmt.Sprintf("[%d][%d]", site/s.width, site%s.width) }
