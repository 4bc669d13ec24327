package halite1

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/env"
	game "github.com/salvo/salvo/env/halite1"
	"github.com/salvo/salvo/internal/textfile"
)

// console is a bot's end of the line protocol.
type console struct {
	lines   *bufio.Scanner
	line    int
	numbers []int
	view    game.View
}

// playConsole takes the map's size and the number of players from the engine,
// and only the time limits from the rules.
func playConsole(ctx context.Context, agent agents.Agent, rules env.Rules, seed uint64, in io.Reader, out io.Writer) error {
	asked := rules.(*game.Rules)
	c := &console{lines: bufio.NewScanner(textfile.Decode(in))}
	c.lines.Buffer(nil, maxLine)
	fitted, err := c.readGreeting()
	if err != nil {
		return c.explain(err)
	}
	fitted.StartSeconds, fitted.TurnSeconds = asked.StartSeconds, asked.TurnSeconds
	player, err := agent.NewPlayer(fitted)
	if err != nil {
		return err
	}
	defer env.ClosePlayer(player) //nolint:errcheck // the game's outcome is the one to report
	player.Reset(env.SeatSeed(seed, int(c.view.Player)-1))
	if _, err := fmt.Fprintln(out, strings.Join(strings.Fields(agent.Name), " ")); err != nil {
		return err
	}
	return c.playTurns(ctx, player, out)
}

func (c *console) playTurns(ctx context.Context, player env.Player, out io.Writer) error {
	var answer []byte
	directions := make([]game.Direction, len(c.view.Owner))
	for ; ctx.Err() == nil; c.view.Turn++ {
		if err := c.readMap(); err != nil {
			return c.explain(err)
		}
		orders, err := player.Act(ctx, &c.view)
		if err != nil {
			return fmt.Errorf("turn %d: %w", c.view.Turn+1, err)
		}
		clear(directions)
		if given, ok := orders.(*game.Orders); ok {
			given.Directions(&c.view.Board, c.view.Player, directions)
		}
		answer = appendMoves(answer[:0], &c.view, directions)
		if _, err := out.Write(answer); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// explain takes the end of the input for the end of the game, unless it cuts
// the greeting short.
func (c *console) explain(err error) error {
	const greetingLines = 4
	if !errors.Is(err, io.EOF) {
		return fmt.Errorf("line %d from the engine: %w", c.line, err)
	}
	if read := c.line - 1; read > 0 && read < greetingLines {
		return fmt.Errorf("the input ends after %d of the %d lines that begin a game", read, greetingLines)
	}
	return nil
}

func (c *console) readLine() (err error) {
	if c.line++; !c.lines.Scan() {
		if errors.Is(c.lines.Err(), bufio.ErrTooLong) {
			return fmt.Errorf("it is longer than the limit of %d bytes", maxLine)
		}
		return cmp.Or(c.lines.Err(), io.EOF)
	}
	c.numbers, err = parseNumbers(c.lines.Bytes(), c.numbers)
	return err
}

func (c *console) readMap() error {
	if err := c.readLine(); err != nil {
		return err
	}
	return parseMap(c.numbers, &c.view.Board)
}

func (c *console) readGreeting() (*game.Rules, error) {
	if err := c.readLine(); err != nil {
		return nil, err
	}
	if len(c.numbers) != 1 || c.numbers[0] < 1 || c.numbers[0] > game.MaxPlayers {
		return nil, fmt.Errorf("it must be the player's number, from 1 to %d", game.MaxPlayers)
	}
	c.view.Player = uint8(c.numbers[0])
	if err := c.readProduction(); err != nil {
		return nil, err
	}
	if err := c.readMap(); err != nil {
		return nil, err
	}
	if !slices.Contains(c.view.Owner, c.view.Player) {
		return nil, fmt.Errorf("player %d owns no site", c.view.Player)
	}
	return game.RulesFor(&c.view.Board)
}

// readProduction reads the lines with the map's size and its production.
func (c *console) readProduction() error {
	if err := c.readLine(); err != nil {
		return err
	}
	if len(c.numbers) != 2 || slices.Min(c.numbers) < 1 || slices.Max(c.numbers) > game.MaxSide {
		return fmt.Errorf("it must be the map's width and height, each from 1 to %d", game.MaxSide)
	}
	board, sites := &c.view.Board, c.numbers[0]*c.numbers[1]
	board.Width, board.Height = c.numbers[0], c.numbers[1]
	board.Production, board.Owner, board.Strength = make(game.Plane, sites), make(game.Plane, sites), make(game.Plane, sites)
	if err := c.readLine(); err != nil {
		return err
	}
	return parsePlane("productions", c.numbers, board.Production)
}
