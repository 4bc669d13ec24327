package bridge

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/salvo/salvo/cmd/internal/render"
	"github.com/salvo/salvo/datasets"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/replays"
	"github.com/salvo/salvo/env/scene"
	"github.com/salvo/salvo/internal/cputime"
	"github.com/salvo/salvo/internal/settings"
)

// request is what the parent asks of a batch of games.
type request struct {
	Do string `json:"do"`
	// Seeds and Start are for a reset. A game whose seed is null or missing goes on with its series.
	Seeds     []*uint64      `json:"seeds"`
	Start     *start         `json:"start"`
	Opponents []agentOptions `json:"opponents"`
	Saved     []*progress    `json:"saved"`
	Game      int            `json:"game"` // for a picture
}

// start is a turn of a recorded game.
type start struct {
	Replay  string `json:"replay"`
	Dataset string `json:"dataset"`
	Episode int    `json:"episode"`
	Turn    int    `json:"turn"`
}

func (g *games) answer(asked request) (message, error) {
	switch g.faults = nil; asked.Do {
	case "step":
		return g.afterPlay(g.step())
	case "reset":
		return g.afterPlay(g.reset(asked))
	case "opponents":
		err := g.setOpponents(asked.Opponents)
		oldest := g.pool.first
		for _, t := range g.slots {
			oldest = min(oldest, cmp.Or(t.pool, g.pool).first)
		}
		return message{"names": g.names(), "oldest": oldest}, err
	case "save":
		return g.save()
	case "restore":
		return g.afterPlay(g.restore(asked))
	case "ansi", "rgb_array":
		return g.render(asked)
	case "cpu":
		return message{"seconds": cputime.Now().Seconds()}, nil
	}
	return nil, fmt.Errorf("unknown request %q", asked.Do)
}

func (g *games) afterPlay(err error) (message, error) {
	reply := message{}
	if g.faults != nil {
		reply["warnings"] = g.faults
	}
	if err == nil && g.wants("view") {
		var views []env.View
		for _, t := range g.slots {
			for seat := t.first; t.Episodes > 0 && seat < t.first+g.driven; seat++ {
				views = append(views, t.env.State().View(seat))
			}
		}
		reply["views"] = views
	}
	return reply, err
}

func (g *games) reset(asked request) error {
	record, err := asked.Start.record(g.config.Rules)
	if err != nil {
		return err
	}
	for i, seed := range asked.Seeds[:min(len(asked.Seeds), g.Games)] {
		if seed != nil {
			g.slots[i].progress = progress{Seed: *seed}
		}
	}
	return g.play(func(t *slot) error { return t.restart(record) })
}

// record ends at the turn. It is nil if there is no start.
func (s *start) record(rules env.Rules) (record *env.Record, err error) {
	switch {
	case s == nil:
		return nil, nil
	case s.Replay != "":
		record, err = replays.Read(s.Replay)
	default:
		record, err = readEpisode(s.Dataset, s.Episode)
	}
	if err != nil {
		return nil, err
	}
	if game := record.Rules.Spec().Game; game != rules.Spec().Game {
		return nil, fmt.Errorf("that is a game of %s, not of %s", game, rules.Spec().Game)
	}
	if differences := settings.Of("", record.Rules).WithoutClocks().Differences(settings.Of("", rules).WithoutClocks()); len(differences) > 0 {
		return nil, fmt.Errorf("in that game %s: make the environment with its rules", strings.Join(differences, "; "))
	}
	if s.Turn < 0 || s.Turn > len(record.Turns) {
		return nil, fmt.Errorf("the turn is %d, and that game has %d", s.Turn, len(record.Turns))
	}
	record.Turns = record.Turns[:s.Turn]
	return record, nil
}

func readEpisode(path string, number int) (*env.Record, error) {
	reader, err := datasets.Open(path)
	if err != nil {
		return nil, err
	}
	episode, err := reader.Moves(number)
	if err != nil {
		return nil, err
	}
	return episode.Record()
}

func (g *games) save() (_ message, err error) {
	saved := make([]progress, len(g.slots))
	for i, t := range g.slots {
		if saved[i] = t.progress; t.Episodes > 0 && err == nil {
			saved[i].Moves, err = t.env.Save()
		}
		if t.pool != nil {
			saved[i].Pool = t.pool.first
		}
	}
	return message{"saved": saved}, err
}

// restore plays saved games again, against the present opponents. It leaves those that are null,
// which had other opponents.
func (g *games) restore(asked request) error {
	record, err := asked.Start.record(g.config.Rules)
	if len(asked.Saved) != g.Games || err != nil {
		return cmp.Or(err, errors.New("those are other games"))
	}
	return g.workers.each(g.slots, func(t *slot) error {
		if saved := asked.Saved[t.index]; saved != nil {
			return t.restore(*saved, record)
		}
		return nil
	})
}

func (g *games) render(asked request) (message, error) {
	if asked.Game < 0 || asked.Game >= g.Games || g.slots[asked.Game].Episodes == 0 {
		return nil, errNoGame
	}
	follower, err := scene.Follow(g.config.Rules, scene.Truth)
	if err != nil {
		return nil, err
	}
	game := g.slots[asked.Game].env
	s, err := follower.Next(game.State())
	switch {
	case err != nil:
		return nil, err
	case asked.Do == "ansi":
		return message{"text": render.Text(follower.Info, s, game.Turn())}, nil
	case s.Grid.Width == 0:
		return nil, fmt.Errorf(`%s has no board to draw: use render_mode="ansi"`, g.Game)
	}
	picture := render.Image(s)
	pixels := make([]byte, 0, len(picture.Pix))
	for pixel := range slices.Chunk(picture.Pix, 4) {
		pixels = append(pixels, pixel[:3]...)
	}
	return message{"shape": []int{picture.Rect.Dy(), picture.Rect.Dx(), 3}, "pixels": pixels}, nil
}
