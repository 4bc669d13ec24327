// Package outside plays games whose rules are in another program, by the protocol of
// docs/your-game.md. Package agents/outside starts those programs.
//
// A game's sizes are among its rules, so its policies, runs and datasets open without the program.
package outside

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/salvo/salvo/env"
)

// Program is a running game program. It serves one goroutine at a time.
type Program interface {
	// Call sends a request, and has read take the whole reply within a time limit. After an error
	// the program has ended, and the error quotes what it said.
	Call(request []byte, limit time.Duration, read func(reply io.Reader) error) error
	Close()
}

// Launcher starts a program, whose description is yet to be read.
type Launcher func() (Program, error)

// game is a registered name, with the programs that play it.
type game struct {
	name string

	mutex     sync.Mutex
	launch    Launcher
	described *description // nil until a program has started
	defaults  Rules
	links     []*link
	groups    int // that have been given a link
}

var games = struct {
	sync.Mutex
	byName map[string]*game
}{byName: map[string]*game{}}

// Declare registers a game unless it is registered, and reports whether it is new. The launcher is
// not called before a game is played.
func Declare(name string, launch Launcher) (isNew bool) {
	_, isNew = declare(name, launch)
	return isNew
}

func declare(name string, launch Launcher) (_ *game, isNew bool) {
	games.Lock()
	defer games.Unlock()
	if g := games.byName[name]; g != nil {
		return g, false
	}
	g := &game{name: name, launch: launch}
	g.defaults, games.byName[name] = Rules{ReplySeconds: replySeconds, game: g}, g
	env.Register(env.Game{
		Name: name, About: "a game that another program plays", Version: 1, OwnRewards: true,
		Terms:        []env.Term{{Name: "game", About: "the game's own rewards", Weight: 1}},
		DefaultRules: g.defaultRules, NewOrders: func() env.Orders { return new(Action) },
	}, env.Encoding{Name: "own", About: "the game's own observation, and the seat", Version: 1, New: newEncoder, Training: training})
	return g, true
}

// The usual exploration is shared among an episode's choices. That leaves too much entropy for an
// equilibrium in a hand of poker, and too little for self-play to meet most positions of a board game.
// Without the barrier, a bluff that loses early in a run is never tried again.
var training = []string{"ppo.entropy=0.15", "ppo.entropy_decay=0.35", "ppo.barrier=0.1"}

func (g *game) defaultRules() env.Rules {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	return new(g.defaults)
}

// Open starts a program and tries its game. It registers the game under a name that may depend on
// the program's own, in place of any earlier program.
func Open(ctx context.Context, launch Launcher, rename func(own string) string) (name string, isNew bool, err error) {
	first, err := startUnlessCancelled(ctx, launch)
	if err != nil {
		return "", false, err
	}
	g, isNew := declare(rename(first.Name), launch)
	g.close()
	g.mutex.Lock()
	g.launch, g.described, g.links, g.defaults = launch, &first.description, []*link{first}, first.rules(g)
	g.mutex.Unlock()
	repeats, err := repeats(ctx, g.defaultRules())
	perfect := false
	if repeats && err == nil {
		perfect, err = isPerfect(ctx, g.defaultRules().(*Rules))
	}
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.defaults.Repeats, g.defaults.Perfect = repeats, perfect
	return g.name, isNew, err
}

// Close ends every game's programs. They start again if a new game is played.
func Close() {
	games.Lock()
	defer games.Unlock()
	for _, g := range games.byName {
		g.close()
	}
}

func (g *game) close() {
	g.mutex.Lock()
	links := g.links
	g.links = nil
	g.mutex.Unlock()
	for _, l := range links {
		l.close()
	}
}

// Rules hold what the program says of its game.
type Rules struct {
	Seats    int    `json:"seats" help:"how many play; it is the program's to say" range:"1..256"`
	Actions  int    `json:"actions" help:"how many actions there are, legal or not; it is the program's to say" range:"1..1048576"`
	Shape    string `json:"shape" help:"of an observation, with three axes for a board; it is the program's to say"`
	MaxTurns int    `json:"max_turns" help:"a game that lasts this long ends as it stands" range:"1..1000000"`
	Hidden   bool   `json:"hidden" help:"a seat may not know all; otherwise its view has every move so far"`
	Repeats  bool   `json:"repeats" help:"a seed and actions decide a game; salvo tries that at the start" clock:"true"`
	Perfect  bool   `json:"perfect" help:"seats move in turn and see every move, with no chance; salvo tries that too" clock:"true"`

	ReplySeconds float64 `json:"reply_seconds" help:"the time that the program may take for a turn of all its games" range:"0.01..86400" clock:"true"`

	game *game
}

const replySeconds = 20

// Validate compares the sizes with the program's, if that has started.
func (r *Rules) Validate() error {
	if _, err := parseShape(r.Shape); err != nil {
		return err
	}
	r.game.mutex.Lock()
	described := r.game.described
	r.game.mutex.Unlock()
	if described == nil {
		return nil
	}
	return r.fit(described)
}

func (r *Rules) fit(d *description) error {
	sizes := func(r Rules) string {
		return fmt.Sprintf("%d seats, %d actions and observations of shape %s", r.Seats, r.Actions, r.Shape)
	}
	if now := sizes(d.rules(r.game)); now != sizes(*r) {
		return fmt.Errorf("%s now has %s, but these rules have %s: go back to that version of the game, or start anew", r.game.name, now, sizes(*r))
	}
	return nil
}

// Spec implements [env.Rules].
func (r *Rules) Spec() env.Spec {
	return env.Spec{Game: r.game.name, Seats: r.Seats, MaxTurns: r.MaxTurns, Hidden: r.Hidden, Perfect: r.Perfect, Outside: true, Unrepeatable: !r.Repeats}
}

func (r *Rules) limit() time.Duration {
	return time.Duration(cmp.Or(r.ReplySeconds, replySeconds) * float64(time.Second))
}
