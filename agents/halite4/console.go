package halite4

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	game "github.com/salvo/salvo/env/halite4"
	"github.com/salvo/salvo/internal/textfile"
)

const longestRequest = 16 << 20

// console answers each line of input with Kaggle's action. A line is Kaggle's
// observation, or {"observation": ..., "configuration": ...}.
func console(ctx context.Context, agent agents.Agent, given env.Rules, seed uint64, in io.Reader, out io.Writer) error {
	rules := given.(*game.Rules)
	table := &table{agent: agent, rules: *rules, seed: seed, seats: map[int]*seat{}}
	defer table.close()
	lines := bufio.NewScanner(textfile.Decode(in))
	lines.Buffer(nil, longestRequest)
	number := 1
	for ; lines.Scan(); number++ {
		line := bytes.TrimSpace(lines.Bytes())
		if len(line) == 0 {
			continue
		}
		action, err := table.answer(ctx, line)
		if err != nil {
			return fmt.Errorf("input line %d: %w", number, err)
		}
		if _, err := out.Write(append(action, '\n')); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("input line %d is longer than %d MB", number, longestRequest>>20)
	}
	return lines.Err()
}

// table has a player for each seat that has been asked about, so that one
// process can fill several.
type table struct {
	agent agents.Agent
	rules game.Rules
	seed  uint64
	seats map[int]*seat
}

type seat struct {
	player   env.Player
	rules    game.Rules
	lastStep int
	games    int
}

func (t *table) answer(ctx context.Context, line []byte) ([]byte, error) {
	view, err := t.read(line)
	if err != nil {
		return nil, err
	}
	player, err := t.playerFor(view)
	if err != nil {
		return nil, err
	}
	orders, err := player.Act(ctx, view)
	if err != nil {
		return nil, err
	}
	if orders == nil {
		return []byte("{}"), nil
	}
	return json.Marshal(orders)
}

// read brings the rules into line with a request, and returns its view.
func (t *table) read(line []byte) (*game.View, error) {
	var request struct{ Observation, Configuration json.RawMessage }
	if err := json.Unmarshal(line, &request); err != nil {
		return nil, errors.New("not a JSON object: give one observation on each line, in UTF-8")
	}
	if request.Observation != nil {
		line = request.Observation
	}
	view := new(game.View)
	if err := view.UnmarshalJSON(line); err != nil {
		return nil, fmt.Errorf("observation: %w", err)
	}
	t.rules.Players, t.rules.Size = len(view.Players), int(math.Sqrt(float64(len(view.Halite))))
	if request.Configuration != nil {
		if err := t.rules.Configure(request.Configuration); err != nil {
			return nil, err
		}
	}
	if err := env.CheckRules(&t.rules); err != nil {
		return nil, fmt.Errorf("observation: %w", err)
	}
	if err := view.Check(&t.rules); err != nil {
		return nil, fmt.Errorf("observation: %w", err)
	}
	return view, nil
}

// playerFor takes a step that is no later than the last for a new game.
func (t *table) playerFor(view *game.View) (env.Player, error) {
	s := t.seats[view.Player]
	if s == nil || s.rules != t.rules {
		if s != nil {
			_ = env.ClosePlayer(s.player) // its game is abandoned
			delete(t.seats, view.Player)
		}
		s = &seat{rules: t.rules, lastStep: math.MaxInt}
		var err error
		if s.player, err = t.agent.NewPlayer(&s.rules); err != nil {
			return nil, err
		}
		t.seats[view.Player] = s
	}
	if view.Step <= s.lastStep {
		s.player.Reset(env.SeatSeed(env.NthSeed(t.seed, s.games), view.Player))
		s.games++
	}
	s.lastStep = view.Step
	return s.player, nil
}

func (t *table) close() {
	for _, s := range t.seats {
		_ = env.ClosePlayer(s.player) // every answer has been given
	}
}
