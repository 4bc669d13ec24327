package playback

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"slices"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/env/scene"
)

// frame is a scene as a page gets it: without what only the tables need, and
// without a second copy of what the frame before has.
type frame struct {
	Grid      scene.Grid    `json:"grid,omitzero"`
	Owners    *int          `json:"owners,omitempty"` // an offset in the blob
	Layers    []layer       `json:"layers,omitempty"`
	KeptMarks int           `json:"kept_marks,omitempty"` // how many of the last frame's come first
	Marks     []scene.Mark  `json:"marks,omitempty"`
	Pieces    []scene.Piece `json:"pieces,omitempty"`
	Events    []scene.Event `json:"events,omitempty"`
	Text      string        `json:"text,omitempty"`
	Ending    string        `json:"ending,omitempty"`

	Plain *plain `json:"plain,omitempty"`
}

// layer has its values in the blob, as bytes if they all fit and as float32 if not.
type layer struct {
	scene.Layer
	Offset int  `json:"offset"`
	Floats bool `json:"floats,omitempty"`
}

// view encodes the scenes of one seat, or of the truth.
type view struct {
	*scene.Follower
	last   *scene.Scene
	layers []layer // of the last frame
}

func (v *view) encode(s *scene.Scene, blob *[]byte) *frame {
	f := &frame{Grid: s.Grid, Text: s.Text, Ending: s.Ending}
	if len(s.Owners) > 0 {
		f.Owners, *blob = new(len(*blob)), append(*blob, s.Owners...)
	}
	for i, given := range s.Layers {
		encoded := layer{Layer: given}
		if encoded.Values = nil; i < len(v.layers) && slices.Equal(given.Values, v.last.Layers[i].Values) {
			encoded.Offset, encoded.Floats = v.layers[i].Offset, v.layers[i].Floats
		} else {
			encoded.Offset, encoded.Floats = len(*blob), appendValues(blob, given.Values)
		}
		f.Layers = append(f.Layers, encoded)
	}
	for v.last != nil && f.KeptMarks < min(len(s.Marks), len(v.last.Marks)) && s.Marks[f.KeptMarks] == v.last.Marks[f.KeptMarks] {
		f.KeptMarks++
	}
	f.Marks = slices.Clone(s.Marks[f.KeptMarks:])
	for _, piece := range s.Pieces {
		if piece.Shape != "" {
			piece.Load = rounded(float32(piece.Load))
			f.Pieces = append(f.Pieces, piece)
		}
	}
	for _, event := range s.Events {
		if event.Text != "" {
			f.Events = append(f.Events, event)
		}
	}
	v.last, v.layers = s, f.Layers
	return f
}

func appendValues(blob *[]byte, values []float32) (floats bool) {
	floats = slices.ContainsFunc(values, func(value float32) bool { return float32(uint8(value)) != value })
	for _, value := range values {
		if floats {
			*blob = binary.LittleEndian.AppendUint32(*blob, math.Float32bits(value))
		} else {
			*blob = append(*blob, uint8(value))
		}
	}
	return floats
}

// mostPlainBytes bounds the views of a game without scenes. Later ones are left out.
const mostPlainBytes = 64 << 20

// plain is a seat's share of a turn, as JSON text.
type plain struct {
	Seat   int    `json:"seat"`
	View   string `json:"view"`
	Orders string `json:"orders"`
}

// plainFrames shows a game without scenes, with a frame for each seat that may be seen.
func (b *builder) plainFrames(state env.State, orders []env.Orders) (frames []*frame) {
	for seat := 0; len(b.views) == 0 && seat < len(b.Seats); seat++ {
		if b.only != scene.Truth && b.only != seat {
			continue
		}
		own := &plain{Seat: seat}
		if b.textBytes < mostPlainBytes {
			own.View = asText(state.View(seat))
			b.textBytes += len(own.View)
		}
		if orders != nil && orders[seat] != nil {
			own.Orders = asText(orders[seat])
		}
		frames = append(frames, &frame{Plain: own})
	}
	return frames
}

func asText(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		text, _ = json.Marshal(err.Error())
	}
	return string(text)
}
