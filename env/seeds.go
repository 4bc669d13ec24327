package env

import "github.com/salvo/salvo/internal/rng"

// seedStride is a prime, so that a game that picks its board by a remainder
// still takes the boards in turn, and large, so that the series that start at
// small seeds share no game.
const seedStride = 1_000_003

// NthSeed is the seed of game n in the series that starts with first.
func NthSeed(first uint64, n int) uint64 { return first + uint64(n)*seedStride }

// SeatSeed is the seed of a seat's player and encoder in the game with the
// given seed.
func SeatSeed(game uint64, seat int) uint64 { return uint64(rng.New(game, uint64(seat))) }
