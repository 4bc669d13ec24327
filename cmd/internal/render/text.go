package render

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/salvo/salvo/env/scene"
)

var markLetters = map[scene.Shape]string{scene.Scan: "~", scene.Blast: "*", scene.Rock: "#"}

// seatLetter is A for seat 0, B for seat 1, and so on.
func seatLetter(seat int) string {
	if seat == scene.None {
		return ""
	}
	return string(rune('A' + seat%26))
}

// Text draws a scene in plain letters, four for each cell, under a caption. A
// cell shows its owner's letter, and its first layer as a digit.
func Text(info scene.Info, s *scene.Scene, turn int) string {
	caption := fmt.Sprint(info.Turn, " ", turn)
	for seat, stats := range s.Stats {
		separator := "; " + seatLetter(seat) + ":"
		for i, stat := range stats[:min(len(stats), len(info.Stats))] {
			caption, separator = fmt.Sprintf("%s%s %s %.10g", caption, separator, info.Stats[i], stat), ","
		}
	}
	for _, piece := range s.Pieces {
		if piece.Health > 0 {
			caption += fmt.Sprintf("; %s%s has %.10g %s", seatLetter(piece.Seat), piece.Label, piece.Amount, info.Amount)
		}
	}
	g := s.Grid
	lines := make([]string, g.Height)
	for index, text := range cellTexts(s) {
		if _, onBoard := g.Index(g.Cell(index)); onBoard {
			y, end := index/g.Width, 4*(index%g.Width)+3
			if g.Hex {
				end += 2 * (y - g.Radius)
			}
			lines[y] += fmt.Sprintf("%*.3s", end-utf8.RuneCountInString(lines[y]), text)
		}
	}
	if s.Text != "" {
		lines = append(lines, strings.TrimSuffix(s.Text, "\n"))
	}
	return caption + "\n" + strings.Join(lines, "\n") + "\n"
}

func cellTexts(s *scene.Scene) []string {
	texts := make([]string, s.Grid.Width*s.Grid.Height)
	digit := func(index int) string {
		if len(s.Layers) == 0 || s.Layers[0].Values[index] <= 0 {
			return "."
		}
		return fmt.Sprint(int(min(s.Layers[0].Max, 9)*fullness(s.Layers[0], index) + 1e-9))
	}
	for index := range texts {
		if texts[index] = digit(index); len(s.Owners) > 0 {
			texts[index] = seatLetter(int(s.Owners[index])-1) + texts[index]
		}
	}
	for _, shape := range []scene.Shape{scene.Scan, scene.Blast, scene.Rock} {
		for _, mark := range s.Marks {
			if mark.Shape != shape {
				continue
			}
			for _, cell := range within(s.Grid, mark) {
				index, _ := s.Grid.Index(cell)
				texts[index] = markLetters[shape]
			}
		}
	}
	taken := map[int]bool{}
	for _, piece := range s.Pieces {
		index, onBoard := s.Grid.Index(piece.Cell)
		switch letter := seatLetter(piece.Seat); {
		case !onBoard || piece.Shape == "" || piece.Shape == scene.Cross:
			continue
		case taken[index] && piece.Shape == scene.Frame:
			texts[index] = "[" + texts[index]
		case taken[index]:
			texts[index] = letter + texts[index]
		case piece.Shape == scene.Frame && piece.Label == "":
			texts[index] = "[" + letter + "]"
		case len(s.Layers) > 0:
			texts[index] = letter + digit(index)
		default:
			texts[index] = letter + piece.Label
		}
		taken[index] = true
	}
	return texts
}
