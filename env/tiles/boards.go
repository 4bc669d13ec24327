package tiles

import (
	"strings"

	"github.com/salvo/salvo/internal/suggest"
)

const allBoards = "all"

type board struct {
	name  string
	start Position
}

// boards is in the order in which seeds take them.
var boards = []board{
	newBoard("Default", `
		#######
		#######
		#######
		#######
		#######
		#######
		#######`),
	newBoard("WaffleTown", `
		##.#.##
		#######
		.#.#.#.
		#######
		.#.#.#.
		#######
		##.#.##`),
	newBoard("JeffBridges", `
		#######
		#######
		#.###.#
		.##.##.
		#.###.#
		#######
		#######`),
	newBoard("I(n) The Middle", `
		#######
		#######
		##...##
		###.###
		##...##
		#######
		#######`),
	newBoard("Hourglass", `
		#######
		.#####.
		..###..
		..#.#..
		..###..
		.#####.
		#######`),
}

func newBoard(name, picture string) board {
	b := board{name: name}
	for row, line := range strings.Fields(picture) {
		for col, tile := range line {
			if tile == '#' {
				b.start.Tiles[row][col] = whole
			}
		}
	}
	for i := range TeamSize {
		col := int8(i * (Size - 1) / (TeamSize - 1))
		b.start.Teams[Home][i].At = Coord{0, col}
		b.start.Teams[Away][i].At = Coord{Size - 1, col}
	}
	return b
}

// findBoards returns the boards that a setting stands for.
func findBoards(name string) ([]board, error) {
	if foldName(name) == allBoards {
		return boards, nil
	}
	index, err := findBoard(name)
	if err != nil {
		return nil, err
	}
	return boards[index : index+1], nil
}

func findBoard(name string) (int, error) {
	var names []string
	for i, b := range boards {
		if foldName(b.name) == foldName(name) {
			return i, nil
		}
		names = append(names, b.name)
	}
	return 0, suggest.Unknown("board", name, names)
}

var punctuation = strings.NewReplacer("(", "", ")", "", " ", "", "-", "", "_", "")

// foldName spares users from quoting "I(n) The Middle" in a shell.
func foldName(name string) string { return strings.ToLower(punctuation.Replace(name)) }
