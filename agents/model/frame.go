package model

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/raw"
)

// A frame is a batch of observations: an int32 for the rows and then the [sizes]; each row's game
// as an int64, its slot and its turn; and then the features, the scalars and the masks. A slot is
// a small number that no other game has at the same time.

// sizes are the units, actions and scalars, and the shape, whose last axis is 0 if there are two.
type sizes [6]int32

func sizesOf(l *env.Layout) sizes {
	s := sizes{int32(l.Units), int32(l.Actions), int32(l.Scalars())}
	for axis, length := range l.Shape {
		s[3+axis] = int32(length)
	}
	return s
}

func appendFrame(to []byte, batch []*player) []byte {
	header := sizesOf(&batch[0].layout)
	to = append(binary.LittleEndian.AppendUint32(to, uint32(len(batch))), raw.Bytes(header[:])...)
	for _, column := range []func(*player){
		func(p *player) { to = binary.LittleEndian.AppendUint64(to, uint64(p.game)) },
		func(p *player) { to = binary.LittleEndian.AppendUint32(to, uint32(p.slot)) },
		func(p *player) { to = binary.LittleEndian.AppendUint32(to, uint32(p.turn)) },
		func(p *player) { to = append(to, raw.Bytes(p.obs.Features)...) },
		func(p *player) { to = append(to, raw.Bytes(p.obs.Scalars)...) },
		func(p *player) { to = append(to, raw.Bytes(p.obs.Mask)...) },
	} {
		for _, p := range batch {
			column(p)
		}
	}
	return to
}

// read takes its actions from one of so many rows of an answer.
func (p *player) read(answer []byte, row, rows int) error {
	isLogits, width := len(answer) > 0 && answer[0] == 1, len(p.actions)
	if isLogits {
		width = len(p.obs.Mask)
	}
	if len(answer) != 4+4*rows*width {
		return errors.New("its answer has the wrong length")
	}
	own := answer[4+4*row*width:][:4*width]
	if isLogits {
		return p.sampler.Sample(raw.As[float32](own), p.obs.Mask, p.actions)
	}
	copy(p.actions, raw.As[int32](own))
	for unit, action := range p.actions {
		if uint(action) >= uint(p.layout.Actions) || !p.obs.Mask[unit*p.layout.Actions+int(action)] {
			return fmt.Errorf("unit %d: action %d is not legal: choose one that the mask allows, or return logits", unit, action)
		}
	}
	return nil
}
