package halite1

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/salvo/salvo/env"
)

// verifier plays a replay again, and holds each of its frames to the rules.
type verifier struct {
	*replay
	game   *state
	record *env.Record
	orders []Orders // those of the turn, by seat
	trial  Board
}

func (r *replay) verify() (*env.Record, error) {
	start := r.start()
	v, err := newVerifier(r, start)
	if err != nil {
		return nil, err
	}
	if r.frameCount == 1 {
		err = v.failToStart()
	}
	for turn := 0; err == nil && turn < r.frameCount-1; turn++ {
		err = v.play(turn)
	}
	switch {
	case err != nil:
		return nil, err
	case !v.game.over:
		return nil, fmt.Errorf("the file ends at frames[%d], but the game is not over", r.frameCount-1)
	}
	if err := checkTwins(start, len(r.names)); err != nil {
		return nil, err
	}
	return v.record, nil
}

func newVerifier(r *replay, start *Board) (*verifier, error) {
	players := len(r.names)
	if site := slices.IndexFunc(start.Owner, func(owner uint8) bool { return int(owner) > players }); site >= 0 {
		return nil, fmt.Errorf("frames[0]%s has owner %d, but num_players is %d", r.place(site), start.Owner[site], players)
	}
	held := start.Holdings()
	for seat := range players {
		if held[playerOf(seat)].Territory == 0 {
			return nil, fmt.Errorf("frames[0] gives player %d no site", playerOf(seat))
		}
	}
	rules, err := RulesFor(start)
	if err != nil {
		return nil, err
	}
	v := &verifier{replay: r, game: newState(rules), record: &env.Record{Rules: rules, Agents: r.names}, orders: make([]Orders, players)}
	if v.record.Start, err = json.Marshal(start); err != nil {
		return nil, err
	}
	return v, v.game.load(start)
}

// failToStart explains a file of one frame, where only the names tell who failed.
func (v *verifier) failToStart() error {
	given := make([]env.Orders, len(v.names))
	for seat, name := range v.names {
		if name == failedStartName(seat) {
			given[seat] = &env.Fault{Kind: env.FaultStart}
		}
	}
	if v.game.Step(given); v.game.turn > 0 {
		return fmt.Errorf("the file has only frames[0], and too few names such as %q to explain that", failedStartName(0))
	}
	return v.record.AddTurn(given)
}

// play goes from the frame of some index to the next.
func (v *verifier) play(turn int) error {
	if v.game.over {
		return fmt.Errorf("the game is over at frames[%d], but the file goes on to frames[%d]", turn, v.frameCount-1)
	}
	if err := v.readOrders(turn); err != nil {
		return err
	}
	ejected := v.inferEjections(turn)
	given := make([]env.Orders, len(v.orders))
	for seat := range given {
		switch {
		case ejected.has(playerOf(seat)):
			given[seat] = v.fault(seat, turn)
		case v.game.Active(seat):
			given[seat] = &v.orders[seat]
		}
	}
	if v.game.Step(given); v.game.turn == turn {
		return fmt.Errorf("the game is over at frames[0], as too few players started, but the file goes on to frames[%d]", v.frameCount-1)
	}
	if count, site := differences(&v.game.board, v.frame(turn+1)); count > 0 {
		board, found := &v.game.board, v.frame(turn + 1)[2*site:]
		return fmt.Errorf("frames[%d]%s (turn %d, x %d, y %d) has owner %d and strength %d, but the rules give owner %d and strength %d",
			turn+1, v.place(site), turn+1, site%v.width, site/v.width, found[0], found[1], board.Owner[site], board.Strength[site])
	}
	return v.record.AddTurn(given)
}

// fault calls every ejection a timeout: the file does not say why, and the
// original names them all so.
func (v *verifier) fault(seat, turn int) *env.Fault {
	if turn == 0 && v.names[seat] == failedStartName(seat) {
		return &env.Fault{Kind: env.FaultStart}
	}
	return &env.Fault{Kind: env.FaultTimeout}
}

func (v *verifier) readOrders(turn int) error {
	for seat := range v.orders {
		v.orders[seat].Moves = v.orders[seat].Moves[:0]
	}
	for site, direction := range v.moves[turn*v.sites():][:v.sites()] {
		if Direction(direction) == Still {
			continue
		}
		owner := v.game.board.Owner[site]
		if owner == 0 {
			return fmt.Errorf("moves[%d]%s is %d, and must be 0 for a neutral site", turn, v.place(site), direction)
		}
		orders := &v.orders[owner-1]
		orders.Moves = append(orders.Moves, Move{site % v.width, site / v.width, Direction(direction)})
	}
	return nil
}

// playerSet has a bit for each player's number.
type playerSet uint8

func (s playerSet) has(player uint8) bool { return s>>player&1 != 0 }

// inferEjections finds whom the engine threw out in a turn, which the file does
// not record. Such a player moved nothing, and so is a suspect. The set that
// comes closest to the next frame is taken, so that a damaged frame is faulted
// where the damage is.
func (v *verifier) inferEjections(turn int) playerSet {
	next, suspects := v.frame(turn+1), v.suspects(turn)
	if suspects == 0 {
		return 0
	}
	best, fewest := playerSet(0), v.sites()+1
	for ejected := playerSet(0); ejected <= suspects && fewest > 0; ejected++ {
		if ejected&^suspects != 0 {
			continue
		}
		if count, _ := differences(v.try(ejected), next); count < fewest {
			best, fewest = ejected, count
		}
	}
	return best
}

// suspects are the players that gave no move and own nothing afterwards, or
// one site, which may be the damage.
func (v *verifier) suspects(turn int) (suspects playerSet) {
	next := v.frame(turn + 1)
	for seat, orders := range v.orders {
		if !v.game.Active(seat) || len(orders.Moves) > 0 {
			continue
		}
		kept := 0
		for site := range v.sites() {
			if next[2*site] == playerOf(seat) {
				kept++
			}
		}
		if kept <= 1 {
			suspects |= 1 << playerOf(seat)
		}
	}
	return suspects
}

// try plays the turn on a copy of the board.
func (v *verifier) try(ejected playerSet) *Board {
	v.trial.copyFrom(&v.game.board)
	for site, owner := range v.trial.Owner {
		if ejected.has(owner) {
			v.trial.Owner[site] = 0
		}
	}
	directions := make([]Direction, v.sites())
	for seat := range v.orders {
		v.orders[seat].Directions(&v.trial, playerOf(seat), directions)
	}
	v.game.field.play(&v.trial, directions)
	return &v.trial
}

// differences counts the sites at which a board is not a frame, and finds the first.
func differences(board *Board, frame []uint8) (count, first int) {
	for site := len(board.Owner) - 1; site >= 0; site-- {
		if board.Owner[site] != frame[2*site] || board.Strength[site] != frame[2*site+1] {
			count, first = count+1, site
		}
	}
	return count, first
}
