package halite1

import (
	"fmt"
	"math"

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
	r := &replay{size: size{int(file.Width), int(file.Height)}, names: file.PlayerNames, frameCount: int(file.NumFrames)}
	rows, columns := axis{r.height, "height"}, axis{r.width, "width"}
	var err error
	if r.productions, err = readArray("productions", file.Productions, rows, columns); err != nil {
		return nil, err
	}
	if r.frames, err = readArray("frames", file.Frames, axis{r.frameCount, "num_frames"}, rows, columns, axis{2, "[owner, strength]"}); err != nil {
		return nil, err
	}
	r.moves, err = readArray("moves", file.Moves, axis{r.frameCount - 1, "num_frames"}, rows, columns)
	return r, err
}

func (f *replayFile) checkHeader() error {
	if f.Version == 0 {
		return fmt.Errorf(`the key "version" is missing or 0, and must be %d`, replayVersion)
	}
	if f.Version != replayVersion {
		return fmt.Errorf("the replay has version %v, and only version %d can be read", f.Version, replayVersion)
	}
	for _, count := range []struct {
		key         string
		value, most float64
	}{
		{"width", f.Width, MaxSide}, {"height", f.Height, MaxSide}, {"num_players", f.NumPlayers, MaxPlayers},
		{"num_frames", f.NumFrames, float64(size{MaxSide, MaxSide}.turnLimit() + 1)},
	} {
		if count.value < 1 || count.value > count.most || count.value != math.Trunc(count.value) {
			return fmt.Errorf("%s is %v, and must be a whole number from 1 to %v", count.key, count.value, count.most)
		}
	}
	if len(f.PlayerNames) != int(f.NumPlayers) {
		return fmt.Errorf("player_names has %d entries, but num_players is %v", len(f.PlayerNames), f.NumPlayers)
	}
	return nil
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
