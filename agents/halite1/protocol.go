package halite1

import (
	"bytes"
	"fmt"
	"math"
	"strconv"

	"github.com/salvo/salvo/agents/internal/host"
	game "github.com/salvo/salvo/env/halite1"
)

// maxLine bounds a line in either direction: some five times the longest that
// the largest map needs.
const maxLine = 1 << 20

// appendNumbers ends each number with a space, the last too, as the original does.
func appendNumbers[T int | uint8](text []byte, numbers ...T) []byte {
	for _, number := range numbers {
		text = append(strconv.AppendInt(text, int64(number), 10), ' ')
	}
	return text
}

// appendGreeting writes the four lines that begin a game.
func appendGreeting(text []byte, view *game.View) []byte {
	text = fmt.Appendf(text, "%d\n%d %d \n", view.Player, view.Width, view.Height)
	text = append(appendNumbers(text, view.Production...), '\n')
	return appendMap(text, &view.Board)
}

// appendMap writes a line with the owners, as runs, and then the strengths.
func appendMap(text []byte, board *game.Board) []byte {
	start := 0
	for end := 1; end <= len(board.Owner); end++ {
		if end == len(board.Owner) || board.Owner[end] != board.Owner[start] {
			text, start = appendNumbers(text, end-start, int(board.Owner[start])), end
		}
	}
	return append(appendNumbers(text, board.Strength...), '\n')
}

// parseMap is the inverse of appendMap, for a board that has its size.
func parseMap(numbers []int, board *game.Board) error {
	for filled := 0; filled < len(board.Owner); numbers = numbers[2:] {
		if len(numbers) < 2 {
			return fmt.Errorf("the owners of only %d of %d sites are given", filled, len(board.Owner))
		}
		count, owner := numbers[0], numbers[1]
		if count > len(board.Owner)-filled || owner > game.MaxPlayers {
			return fmt.Errorf("a run of %d sites of owner %d does not fit: %d sites are left, and owners go up to %d",
				count, owner, len(board.Owner)-filled, game.MaxPlayers)
		}
		for end := filled + count; filled < end; filled++ {
			board.Owner[filled] = uint8(owner)
		}
	}
	return parsePlane("strengths", numbers, board.Strength)
}

func parsePlane(what string, numbers []int, plane game.Plane) error {
	if len(numbers) != len(plane) {
		return fmt.Errorf("there are %d %s for %d sites", len(numbers), what, len(plane))
	}
	for at, number := range numbers {
		if number > math.MaxUint8 {
			return fmt.Errorf("one of the %s is %d, which is more than 255", what, number)
		}
		plane[at] = uint8(number)
	}
	return nil
}

// tooLarge stands for any number that does not fit the original's 32 bits.
const tooLarge = math.MaxInt32 + 1

// parseNumbers reuses the memory of numbers. Like the original, it takes
// nothing but digits and spaces.
func parseNumbers(line []byte, numbers []int) ([]int, error) {
	numbers = numbers[:0]
	for i, char := range line {
		switch {
		case char == ' ':
		case char < '0' || char > '9':
			word := line[bytes.LastIndexByte(line[:i], ' ')+1:]
			return numbers, fmt.Errorf("only digits and spaces are allowed, and column %d has %s", len(line)-len(word)+1, host.Excerpt(word))
		case i == 0 || line[i-1] == ' ':
			numbers = append(numbers, int(char-'0'))
		default:
			last := &numbers[len(numbers)-1]
			*last = min(10**last+int(char-'0'), tooLarge)
		}
	}
	return numbers, nil
}

// parseMoves reads triples until one is incomplete, too large or off the map.
func parseMoves(numbers []int, board *game.Board, orders *game.Orders) {
	orders.Moves = orders.Moves[:0]
	for ; len(numbers) >= 3; numbers = numbers[3:] {
		x, y, direction := numbers[0], numbers[1], numbers[2]
		if x >= board.Width || y >= board.Height || direction == tooLarge {
			return
		}
		orders.Moves = append(orders.Moves, game.Move{X: x, Y: y, Direction: game.Direction(direction % 256)})
	}
}

// appendMoves writes a line with a triple for each of the player's pieces.
func appendMoves(text []byte, view *game.View, directions []game.Direction) []byte {
	for at, owner := range view.Owner {
		if owner == view.Player {
			text = appendNumbers(text, at%view.Width, at/view.Width, int(directions[at]))
		}
	}
	return append(text, '\n')
}
