package bridge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/cmd/internal/render"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/scene"
	"github.com/salvo/salvo/internal/cputime"
	"github.com/salvo/salvo/internal/suggest"
)

const maxGames = 1 << 16

type gamesOptions struct {
	gameOptions
	Memory string `json:"memory"`
	Games  int    `json:"games"`
	// Opponents take all seats but one. If it is null, the parent drives every seat.
	Opponents []string `json:"opponents"`
	Seat      *int     `json:"seat"`      // the parent's one seat; null leaves it to each game's seed
	Autoreset bool     `json:"autoreset"` // a step restarts the games that are over, as in env.Batch
	Strict    bool     `json:"strict"`    // a masked action is an error, and is not replaced
	Workers   int      `json:"workers"`   // 0 for one on each core
}

// games steps a batch for the parent, which has a row for each seat that it drives.
type games struct {
	gamesOptions
	rules     env.Rules
	layout    env.Layout
	seats     int
	driven    int // seats in each game
	terms     []string
	opponents []agents.Agent
	slots     []*slot
	workers   *workers
	seed      uint64

	faults     []string // of opponents, in this step
	faultsLock sync.Mutex

	// These are shared. The observations have margins: see slot.aim.
	rows                   env.Buffers
	actions, illegal, seat []int32
	seeds                  []uint64
}

func (l *link) serveGames(ctx context.Context, options gamesOptions) (err error) {
	g, shared := &games{gamesOptions: options}, &memory{}
	defer func() { err = errors.Join(err, g.close()) }()
	if err := g.open(ctx, l.find, shared); err != nil {
		return err
	}
	reply := message{"memory": shared.describe(), "layout": g.layout, "seats": g.seats, "terms": g.terms, "rules": g.rules}
	for {
		if err := l.send(reply); err != nil {
			return err
		}
		var asked request
		if err := l.receive(ctx, &asked); err != nil {
			return err
		}
		if reply, err = g.answer(asked); err != nil {
			reply = message{"error": err.Error()}
		}
	}
}

func (g *games) open(ctx context.Context, find Finder, shared *memory) error {
	config, err := g.config()
	if err != nil {
		return err
	}
	game, encoding, err := config.Resolve()
	if err != nil {
		return err
	}
	encoder, err := encoding.New(config.Rules, env.EncoderOptions{Symmetry: config.Symmetry})
	if err != nil {
		return err
	}
	g.rules, g.layout, g.seats = config.Rules, encoder.Layout(), config.Rules.Spec().Seats
	for _, term := range game.RewardTerms() {
		g.terms = append(g.terms, term.Name)
	}
	if err := errors.Join(g.check(), g.findOpponents(find)); err != nil {
		return err
	}
	g.workers = newWorkers(min(cmp.Or(g.Workers, runtime.GOMAXPROCS(0)), g.Games))
	g.lay(shared)
	if err := shared.open(g.Memory); err != nil {
		return err
	}
	for index := range g.Games {
		t, err := g.newSlot(ctx, config, index)
		if err != nil {
			return err
		}
		g.slots = append(g.slots, t)
	}
	return nil
}

func (g *games) check() error {
	switch {
	case g.Games < 1 || g.Games > maxGames:
		return fmt.Errorf("the number of games is %d, and must be from 1 to %d", g.Games, maxGames)
	case g.Workers < 0:
		return fmt.Errorf("workers is %d: use 0 for one on each core", g.Workers)
	case g.Seat != nil && (*g.Seat < 0 || *g.Seat >= g.seats):
		return fmt.Errorf("seat is %d, and must be from 0 to %d", *g.Seat, g.seats-1)
	case g.Opponents != nil && len(g.Opponents) == 0 && g.seats > 1:
		return fmt.Errorf("%s has %d seats: name at least one opponent", g.Game, g.seats)
	}
	return nil
}

func (g *games) findOpponents(find Finder) error {
	if g.driven = 1; g.Opponents == nil {
		g.driven = g.seats
	}
	for _, name := range g.Opponents {
		found, err := find(g.rules, name)
		if err != nil {
			return err
		}
		g.opponents = append(g.opponents, found...)
	}
	return nil
}

func (g *games) lay(m *memory) {
	rows, margin, l := g.Games*g.driven, g.seats-g.driven, g.layout
	share(m, &g.rows.Features, "features", margin, rows, l.Shape...)
	share(m, &g.rows.Scalars, "scalars", margin, rows, l.Scalars())
	share(m, &g.rows.Mask, "mask", margin, rows, l.Units, l.Actions)
	share(m, &g.rows.Acting, "acting", 0, rows)
	share(m, &g.rows.Reward, "reward", 0, rows)
	share(m, &g.rows.Terms, "terms", 0, rows, len(g.terms))
	share(m, &g.rows.Terminated, "terminated", 0, rows)
	share(m, &g.rows.Truncated, "truncated", 0, rows)
	share(m, &g.actions, "actions", 0, rows, l.Units)
	share(m, &g.illegal, "illegal", 0, rows)
	share(m, &g.seat, "seat", 0, rows)
	share(m, &g.seeds, "seed", 0, rows)
}

func (g *games) close() error {
	var errs []error
	for _, t := range g.slots {
		for _, player := range t.players {
			errs = append(errs, env.ClosePlayer(player))
		}
	}
	return errors.Join(errs...)
}

type request struct {
	Do   string  `json:"do"`
	Seed *uint64 `json:"seed"` // for a reset; null goes on with the series of seeds
	Game int     `json:"game"` // for a picture
}

func (g *games) answer(asked request) (message, error) {
	switch asked.Do {
	case "reset":
		return message{}, g.reset(asked.Seed)
	case "step":
		return g.step()
	case "ansi", "rgb_array":
		return g.render(asked)
	case "cpu":
		return message{"seconds": cputime.Now().Seconds()}, nil
	}
	return nil, suggest.Unknown("request", asked.Do, []string{"reset", "step", "ansi", "rgb_array", "cpu"})
}

func (g *games) reset(seed *uint64) error {
	if seed != nil {
		g.seed = *seed
		for _, t := range g.slots {
			t.episodes = 0
		}
	}
	return g.workers.each(g.slots, (*slot).restart)
}

var errNoGame = errors.New("no game is under way: call reset()")

// step advances no game if it refuses an action.
func (g *games) step() (message, error) {
	if first := g.slots[0]; first.episodes == 0 || first.over() && !g.Autoreset {
		return nil, errNoGame
	}
	if g.Strict {
		for _, t := range g.slots {
			if err := t.checkActions(); err != nil {
				return nil, err
			}
		}
	}
	g.faults = nil
	if err := g.workers.each(g.slots, (*slot).step); err != nil || g.faults == nil {
		return message{}, err
	}
	return message{"warnings": g.faults}, nil
}

func (g *games) warn(fault string) {
	g.faultsLock.Lock()
	defer g.faultsLock.Unlock()
	g.faults = append(g.faults, fault)
}

func (g *games) render(asked request) (message, error) {
	if asked.Game < 0 || asked.Game >= g.Games || g.slots[asked.Game].episodes == 0 {
		return nil, errNoGame
	}
	follower, err := scene.Follow(g.rules, scene.Truth)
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
