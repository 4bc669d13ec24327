package halite1

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/rng"
	"github.com/salvo/salvo/internal/textfile"
)

const (
	combatGame   = "tiny_2p_10x10_combat_overkill.hlt.gz"
	shortestGame = "tiny_2p_4x4_both_die_on_turn_1.hlt.gz"
	ejectionGame = "3p_21x21_all_ejected_same_turn.hlt.gz"
)

func recorded(name string) []byte { return must(textfile.Read(filepath.Join("testdata", name), 1<<24)) }

type ejection struct{ Player, Turn int }

// originalResult is what the original engine printed for a game.
type originalResult struct {
	Seed       uint64
	Size       [2]int `json:"requested_size"`
	MapPlayers int    `json:"map_players"`
	Ranks      []int
	LastFrames []int `json:"last_frame_alive"`
	Ejected    []ejection
}

func ejectionsOf(record *env.Record) (found []ejection) {
	for turn, moves := range record.Turns {
		for seat, move := range moves {
			if move.Fault == env.FaultStart {
				found = append(found, ejection{seat + 1, 0})
			} else if move.Fault != "" {
				found = append(found, ejection{seat + 1, turn + 1})
			}
		}
	}
	return found
}

func TestTheOriginalsGamesAreReproduced(t *testing.T) {
	var results map[string]originalResult
	if err := json.Unmarshal(recorded("results.json"), &results); err != nil || len(results) == 0 {
		t.Fatal("no results:", err)
	}
	for name, want := range results {
		t.Run(name, func(t *testing.T) {
			text := recorded(name)
			record := must(readReplay(text))
			if got := ejectionsOf(record); !slices.Equal(got, want.Ejected) {
				t.Errorf("ejections %v, want %v", got, want.Ejected)
			}
			final := must(record.Replay(nil)).(*state)
			for seat, standing := range final.standings {
				if final.rank(seat) != want.Ranks[seat] || standing.lastFrame != want.LastFrames[seat] {
					t.Errorf("seat %d has rank %d and last frame %d, want %+v", seat, final.rank(seat), standing.lastFrame, want)
				}
			}

			record.Rules = &Rules{Width: want.Size[0], Height: want.Size[1], Players: len(want.Ranks), MapPlayers: want.MapPlayers}
			record.Seed, record.Start = want.Seed, nil
			if !bytes.Equal(written(record), text) {
				t.Error("the seed and the orders do not give the original's bytes")
			}
		})
	}
}

func written(record *env.Record) []byte {
	var text bytes.Buffer
	if err := writeReplay(&text, record); err != nil {
		panic(err)
	}
	return text.Bytes()
}

func TestEveryAlteredValueIsCaught(t *testing.T) {
	for name, trials := range map[string]int{shortestGame: 400, combatGame: 400, ejectionGame: 80} {
		file, random := must(parseReplay(recorded(name))), rng.New(1)
		for trial := range trials {
			frame := []int{0, file.frameCount - 1, random.IntN(file.frameCount)}[trial%3]
			site, field := random.IntN(file.sites()), random.IntN(3)
			value := &file.productions[site]
			if field < 2 {
				value = &file.frame(frame)[2*site+field]
			}
			was := *value
			*value ^= uint8(1 + random.IntN(3))
			_, err := file.verify()
			switch {
			case err == nil:
				t.Errorf("%s: frame %d, site %d, field %d: %d passes for %d", name, frame, site, field, *value, was)
			case frame > 0 && field < 2:
				wantError(t, err, fmt.Sprintf("frames[%d]%s", frame, file.place(site)))
			}
			*value = was
		}
	}
}

func TestUnusedProductionIsHeldToItsTwin(t *testing.T) {
	text := strings.Replace(string(recorded(shortestGame)), "[[5,11,", "[[4,11,", 1)
	_, err := readReplay([]byte(text))
	wantError(t, err, "productions[0][0] has production 4 and productions[0][3] has 5")
}

func TestAnExtraSiteOfAPlayerThatNeverStartedIsCaught(t *testing.T) {
	file := must(parseReplay(recorded("3p_18x18_init_failure.hlt.gz")))
	file.frame(0)[2*20] = 2
	_, err := file.verify()
	wantError(t, err, "frames[0][1][2] has owner 2")
}

func TestBrokenFilesAreExplained(t *testing.T) {
	good := string(recorded(shortestGame))
	for _, c := range [][3]string{
		{`"version":11`, `"version":12`, "version 12"},
		{`"version":11`, `"version":"11"`, "version"},
		{`"num_frames":2`, `"num_frames":1000`, "frames has 2 entries, but num_frames calls for 1000"},
		{`"width":4`, `"width":3`, "productions[0] has 4 entries, but width calls for 3"},
		{`"width":4`, `"width":4.5`, "width is 4.5, and must be a whole number"},
		{`"width":4`, `"width":4000`, "from 1 to 128"},
		{`"num_players":2`, `"num_players":3`, "player_names has 2 entries"},
		{`"moves"`, `"mouves"`, `"moves" is missing`},
		{`[1,180]`, `[1,256]`, "frames[0][2][1] must be [owner, strength]"},
		{`[1,180]`, `[1,null]`, "frames[0][2][1] must be [owner, strength]"},
		{`[1,180]`, `[1,180,0]`, "frames[0][2][1] must be [owner, strength]"},
		{`[1,180]`, `180`, "frames[0]: the value must be a list, not a JSON number"},
		{`[1,180]`, `[3,180]`, "frames[0][2][1] has owner 3"},
		{`[1,180]`, `[0,180]`, "gives player 1 no site"},
		{`[0,1,1,0]`, `[0,1,1,2]`, "moves[0][2][3] is 2"},
		{`"width":4}`, `"width":4`, "line 1"},
	} {
		_, err := readReplay([]byte(strings.Replace(good, c[0], c[1], 1)))
		wantError(t, err, c[2])
	}
}

func TestAFileMustEndWithItsGame(t *testing.T) {
	file := must(parseReplay(recorded(combatGame)))
	file.frameCount--
	_, err := file.verify()
	wantError(t, err, "the game is not over")

	file.frameCount += 2
	_, err = file.verify()
	wantError(t, err, "the game is over at frames[46]")
}

func TestResavedFilesReadTheSame(t *testing.T) {
	text := recorded(shortestGame)
	var pretty bytes.Buffer
	if err := json.Indent(&pretty, text, "", "\t"); err != nil {
		t.Fatal(err)
	}
	resaved := strings.NewReplacer("\n", "\r\n", "180", "1.80e2", "94", "94.0", `"height": 4`, `"seed": 1, "height": 4.0`).Replace(pretty.String())
	if got, want := must(readReplay([]byte(resaved))), must(readReplay(text)); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestGamesWithFaultsSurviveTheFile(t *testing.T) {
	handMade, _ := drawn("A9 1 1 1 1 / 1 1 2 1 1 / 1 1 1 B9 3")
	for name, c := range map[string]struct {
		rules  *Rules
		start  *Board
		faults []env.FaultKind
		frames int
	}{
		"no turn is played": {&Rules{Width: 6, Height: 6, Players: 2}, nil, []env.FaultKind{"", env.FaultStart}, 1},
		"nobody starts":     {&Rules{Width: 6, Height: 6, Players: 2}, nil, []env.FaultKind{env.FaultStart, env.FaultStart}, 1},
		"two kinds at once": {&Rules{Width: 6, Height: 6, Players: 3}, nil, []env.FaultKind{env.FaultTimeout, env.FaultStart, ""}, 2},
		"alone":             {&Rules{Width: 4, Height: 4, Players: 1}, nil, []env.FaultKind{env.FaultStart}, 41},
		"a hand-made map":   {must(RulesFor(handMade)), handMade, []env.FaultKind{env.FaultTimeout, ""}, 2},
	} {
		record := &env.Record{Rules: c.rules, Turns: [][]env.Move{nil}}
		if c.start != nil {
			record.Start = must(json.Marshal(c.start))
		}
		for _, fault := range c.faults {
			record.Turns[0] = append(record.Turns[0], env.Move{Fault: fault})
		}
		for len(record.Turns) < c.frames-1 {
			record.Turns = append(record.Turns, make([]env.Move, len(c.faults)))
		}
		text := written(record)
		again, err := readReplay(text)
		if err != nil || must(parseReplay(text)).frameCount != c.frames || !slices.Equal(ejectionsOf(again), ejectionsOf(record)) {
			t.Errorf("%s: error %v from %s", name, err, text)
		}
	}
}

func FuzzReadReplay(f *testing.F) {
	f.Add(recorded(shortestGame))
	f.Fuzz(func(t *testing.T, text []byte) {
		record, err := readReplay(text)
		if err != nil {
			return
		}
		if _, err := readReplay(written(record)); err != nil {
			t.Errorf("a file that was read cannot be read once written: %v", err)
		}
	})
}
