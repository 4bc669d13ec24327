package viewer

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/cmd/internal/viewer/human"
	"github.com/salvo/salvo/cmd/internal/viewer/playback"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/scene"
)

const largestOrders = 1 << 20

// Table is where a person plays game after game against some agents. A game's
// seed and its truth reach the page only once it is over.
type Table struct {
	Rules   env.Rules
	Seated  []agents.Agent // that in Seat needs only a name
	Seat    int
	Adviser agents.Agent // whose policy, if it has one, gives hints
	// Seed gives that of each game, from game 0.
	Seed func(game int) uint64
	// Finished hears of each game that was played to its end, and Failed of any other but the first.
	Finished func(*env.Record, env.Outcome)
	Failed   func(error)

	ctx   context.Context
	stop  context.CancelFunc
	shelf shelf
	lock  sync.Mutex // held while the agents think
	begun int
	game  *sitting
}

// sitting is one game. Its goroutine runs only between an answer and the next prompt.
type sitting struct {
	id      string
	prompts chan *human.Prompt // closed at the end
	answers chan []scene.Aim
	prompt  *human.Prompt // nil once it has ended
	kept    int           // its number on the shelf, if it ended well
	err     error
}

// status is the page's answer. It has either a prompt, or a finished game's number, or a problem.
type status struct {
	ID      string `json:"id"`
	Seat    int    `json:"seat"`
	Adviser string `json:"adviser,omitempty"`
	*human.Prompt
	Finished *int   `json:"finished,omitempty"`
	Problem  string `json:"problem,omitempty"`
}

// Open plays up to the person's first turn, so that an agent that cannot play is an
// error here and not in the browser. The table must then be closed.
func (t *Table) Open(ctx context.Context) (http.Handler, error) {
	t.ctx, t.stop = context.WithCancel(ctx)
	if t.begin(); t.game.prompt == nil && t.game.err != nil {
		return nil, t.game.err
	}
	for _, agent := range t.Seated {
		if err := t.tryOut(agent); err != nil {
			return nil, err
		}
	}
	page, err := t.shelf.site("play", t.Rules).Handler()
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Frame-Options", "DENY") // or another site could steer the person's clicks
		page.ServeHTTP(w, r)
	})
	mux.HandleFunc("GET /play", t.answer(func(*http.Request) (int, error) { return 0, nil }))
	mux.HandleFunc("POST /play/orders", t.answer(t.takeOrders))
	mux.HandleFunc("POST /play/again", t.answer(t.playAgain))
	return http.NewCrossOriginProtection().Handler(http.MaxBytesHandler(mux, largestOrders)), nil
}

// tryOut asks an outside program for an opening move, since it starts only when it is
// first asked, which in the game may be after the person's first turn.
func (t *Table) tryOut(agent agents.Agent) error {
	if !agent.Outside {
		return nil
	}
	player, err := agent.NewPlayer(t.Rules)
	if err != nil {
		return fmt.Errorf("%s: %w", agent.Name, err)
	}
	state := t.Rules.NewState()
	state.Reset(0)
	for seat := range t.Seated {
		if env.ToMove(state, seat) {
			player.Reset(env.SeatSeed(0, seat))
			_, err = player.Act(t.ctx, state.View(seat))
			break
		}
	}
	if _, isFault := errors.AsType[*env.Fault](err); isFault { // it can play, and the rules say what a fault costs
		err = nil
	}
	return errors.Join(err, env.ClosePlayer(player))
}

// Close abandons the game, and waits until its agents are released.
func (t *Table) Close() {
	t.stop()
	t.lock.Lock()
	defer t.lock.Unlock()
	for t.game.prompt != nil {
		t.game.prompt = <-t.game.prompts
	}
}

func (t *Table) begin() {
	game := &sitting{id: rand.Text(), prompts: make(chan *human.Prompt), answers: make(chan []scene.Aim, 1)}
	record, seated, seed := &env.Record{Rules: t.Rules}, slices.Clone(t.Seated), t.Seed(t.begun)
	seated[t.Seat].NewPlayer = func(env.Rules) (env.Player, error) {
		return human.NewPlayer(record, t.Seat, t.Adviser.Policy, game.ask)
	}
	go func() {
		defer close(game.prompts)
		var shown playback.Game
		var outcome env.Outcome
		if shown, outcome, game.err = play(t.ctx, record, seated, seed); game.err != nil {
			return
		}
		var scores []float64
		for _, own := range outcome.Seats {
			scores = append(scores, own.Score)
		}
		game.kept = t.shelf.keep(shown, scores)
		t.Finished(record, outcome)
	}()
	game.prompt = <-game.prompts
	t.game, t.begun = game, t.begun+1
}

func (s *sitting) ask(ctx context.Context, prompt *human.Prompt) ([]scene.Aim, error) {
	s.prompts <- prompt
	select {
	case aims := <-s.answers:
		return aims, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

var errStale = errors.New("these orders are not for the turn that is being played")

// takeOrders is told which game and turn the orders are for, as a second page may
// have played them. It returns how many of the turns the page has.
func (t *Table) takeOrders(r *http.Request) (int, error) {
	game := t.game
	known, _ := strconv.Atoi(r.URL.Query().Get("turns"))
	if game.prompt == nil || r.URL.Query().Get("id") != game.id || known != len(game.prompt.Turns) {
		return 0, errStale
	}
	var aims []scene.Aim
	if err := json.NewDecoder(r.Body).Decode(&aims); err != nil {
		return 0, err
	}
	if err := game.prompt.Check(aims); err != nil {
		return 0, err
	}
	game.answers <- aims
	game.prompt = <-game.prompts
	t.report()
	return known, nil
}

// playAgain leaves alone a game that is under way.
func (t *Table) playAgain(*http.Request) (int, error) {
	if t.game.prompt == nil && t.ctx.Err() == nil {
		t.begin()
		t.report()
	}
	return 0, nil
}

func (t *Table) report() {
	if t.game.prompt == nil && t.game.err != nil && t.ctx.Err() == nil {
		t.Failed(t.game.err)
	}
}

// answer replies to an action with the status, less the turns that the page has.
func (t *Table) answer(act func(*http.Request) (known int, err error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		t.lock.Lock()
		defer t.lock.Unlock()
		known, err := act(r)
		if errors.Is(err, errStale) {
			http.Error(w, err.Error(), http.StatusConflict)
			return
		} else if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		now := status{ID: t.game.id, Seat: t.Seat, Adviser: t.Adviser.Name}
		switch game := t.game; {
		case game.prompt != nil:
			now.Prompt = new(*game.prompt)
			now.Turns = now.Turns[known:]
		case game.err != nil:
			now.Problem = game.err.Error()
		default:
			now.Finished = &game.kept
		}
		text, err := json.Marshal(now)
		reply(w, "application/json", text, err)
	}
}
