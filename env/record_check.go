package env

import (
	"encoding/json"
	"fmt"
)

// CheckTurns refuses moves that no game under these rules could have.
func CheckTurns(turns [][]Move, rules Rules) error {
	spec := rules.Spec()
	if len(turns) > spec.MaxTurns {
		return fmt.Errorf("a game has %d turns, and its rules allow %d", len(turns), spec.MaxTurns)
	}
	for turn, moves := range turns {
		if len(moves) != spec.Seats {
			return fmt.Errorf("turn %d has moves for %d seats, not %d", turn, len(moves), spec.Seats)
		}
		for _, move := range moves {
			if len(move.Orders) > 0 && !json.Valid(move.Orders) {
				return fmt.Errorf("turn %d has orders that are not JSON", turn)
			}
		}
	}
	return nil
}
