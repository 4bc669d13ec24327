package halite1

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/jsonfile"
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
	if err := jsonfile.Unmarshal(text, &file); err != nil {
		return nil, err
	}
	if err := file.checkHeader(); err != nil {
		return nil, err
	}
	r := &replay{size: size{int(file.Width), int(file.Height)}, names: file.PlayerNames, frameCount: int(file.NumFrames)}
	var err error
	if r.productions, err = appendGrid(nil, file.Productions, r.size, appendByte); err != nil {
		return nil, fmt.Errorf("productions%w", err)
	}
	if r.frames, err = readGrids("frames", file.Frames, r.frameCount, r.size, appendPair); err != nil {
		return nil, err
	}
	r.moves, err = readGrids("moves", file.Moves, r.frameCount-1, r.size, appendByte)
	return r, err
}

// readGrids flattens a list of grids. Here and below, an error begins with the
// rest of the place at which it arose.
func readGrids[Site any](key string, grids []json.RawMessage, count int, whole size, appendSite func([]uint8, Site) ([]uint8, error)) (values []uint8, err error) {
	if grids == nil {
		return nil, fmt.Errorf("the key %q is missing", key)
	}
	if len(grids) != count {
		return nil, fmt.Errorf("%s has %d entries, but num_frames calls for %d", key, len(grids), count)
	}
	for i, text := range grids {
		if values, err = appendGrid(values, text, whole, appendSite); err != nil {
			return nil, fmt.Errorf("%s[%d]%w", key, i, err)
		}
	}
	return values, nil
}

func appendGrid[Site any](values []uint8, text []byte, whole size, appendSite func([]uint8, Site) ([]uint8, error)) (_ []uint8, err error) {
	if len(text) == 0 {
		return nil, errors.New(" is missing")
	}
	var rows [][]Site
	if err := jsonfile.UnmarshalPart(text, &rows); err != nil {
		return nil, fmt.Errorf(": %w", err)
	}
	if len(rows) != whole.height {
		return nil, fmt.Errorf(" has %d entries, but height calls for %d", len(rows), whole.height)
	}
	for y, row := range rows {
		if len(row) != whole.width {
			return nil, fmt.Errorf("[%d] has %d entries, but width calls for %d", y, len(row), whole.width)
		}
		for x, site := range row {
			if values, err = appendSite(values, site); err != nil {
				return nil, fmt.Errorf("[%d][%d]%w", y, x, err)
			}
		}
	}
	return values, nil
}

// byteValue is one more than a number from 0 to 255, and 0 for anything else.
type byteValue uint16

func (b *byteValue) UnmarshalJSON(text []byte) error {
	if value, err := strconv.ParseFloat(string(text), 64); err == nil && value == float64(uint8(value)) {
		*b = byteValue(value) + 1
	}
	return nil
}

func appendByte(values []uint8, b byteValue) ([]uint8, error) {
	if b == 0 {
		return nil, errors.New(" must be a whole number from 0 to 255")
	}
	return append(values, uint8(b-1)), nil
}

// appendPair is given a third value only to see that there is none.
func appendPair(values []uint8, pair [3]byteValue) ([]uint8, error) {
	if pair[0] == 0 || pair[1] == 0 || pair[2] != 0 {
		return nil, errors.New(" must be [owner, strength], two whole numbers from 0 to 255")
	}
	return append(values, uint8(pair[0]-1), uint8(pair[1]-1)), nil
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
