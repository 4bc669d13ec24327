package film

import (
	"encoding/json"
	"math"

	"github.com/salvo/salvo/env"
)

// mostPlainBytes bounds the views in a film without a drawing. Later ones are left out.
const mostPlainBytes = 64 << 20

// plainSeat is a seat's share of a frame, as JSON text.
type plainSeat struct {
	View   string `json:"view"`
	Orders string `json:"orders"`
}

// plainDrawing serves any game, for one film. It shows each seat's view and
// orders as text, and measures the running sums of the reward terms.
func plainDrawing(game *env.Game, seats int) Drawing {
	drawing := Drawing{Title: game.Name, Turn: "turn"}
	for _, term := range game.Terms {
		drawing.Measures = append(drawing.Measures, term.Name)
	}
	sums, played := make([][]float64, seats), make([]bool, seats)
	for seat := range sums {
		sums[seat] = make([]float64, len(game.Terms))
	}
	terms, size := make([]float32, len(game.Terms)), 0
	drawing.Measure = func(state env.State, seat int) []float64 {
		if played[seat] {
			state.Terms(seat, terms)
			for i, term := range terms {
				sums[seat][i] += rounded(term)
			}
		}
		played[seat] = state.Active(seat)
		return sums[seat]
	}
	drawing.Frame = func(state env.State, orders []env.Orders, _ *Blob) any {
		frame := make([]plainSeat, seats)
		for seat := range frame {
			if size < mostPlainBytes {
				frame[seat].View = asText(state.View(seat))
				size += len(frame[seat].View)
			}
			if orders != nil && orders[seat] != nil {
				frame[seat].Orders = asText(orders[seat])
			}
		}
		return frame
	}
	return drawing
}

func asText(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		text, _ = json.Marshal(err.Error())
	}
	return string(text)
}

// rounded keeps four decimals, and gives 0 for what JSON cannot hold.
func rounded(number float32) float64 {
	if wide := float64(number); !math.IsNaN(wide) && !math.IsInf(wide, 0) {
		return math.Round(wide*1e4) / 1e4
	}
	return 0
}
