package tyckiting

import "github.com/salvo/salvo/internal/rng"

// symmetry is one of the field's 12 rotations and reflections, as the images of
// the two axes.
type symmetry struct{ x, y Hex }

// symmetries starts with the identity.
var symmetries = func() (all [12]symmetry) {
	rotate := func(h Hex) Hex { return Hex{-h.Y, h.X + h.Y} }
	turned := symmetry{Hex{1, 0}, Hex{0, 1}}
	for i := range 6 {
		all[i], all[6+i] = turned, symmetry{turned.y, turned.x}
		turned = symmetry{rotate(turned.x), rotate(turned.y)}
	}
	return all
}()

func (s symmetry) apply(h Hex) Hex {
	return Hex{h.X*s.x.X + h.Y*s.y.X, h.X*s.x.Y + h.Y*s.y.Y}
}

func (s symmetry) inverse() symmetry {
	determinant := s.x.X*s.y.Y - s.y.X*s.x.Y // 1 or -1, and so its own reciprocal
	return symmetry{
		Hex{determinant * s.y.Y, -determinant * s.x.Y},
		Hex{-determinant * s.y.X, determinant * s.x.X},
	}
}

// symmetryOf is the index of the symmetry through which an encoder with this
// seed shows a round.
func symmetryOf(seed uint64, round int) int {
	stream := rng.New(seed, uint64(round))
	return stream.IntN(len(symmetries))
}
