package remote

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/klauspost/compress/s2"
)

// A message is the length of its head in 4 little-endian bytes, the head as gob
// in Snappy's format, and any vectors as raw floats. Heads hold games, which shrink
// well; weights and gradients do not.
const (
	// Version rises whenever a message of any kind changes its form or meaning.
	Version = 2
	// LargestMessage bounds a message, and also its head once unpacked.
	LargestMessage = 1 << 30

	lengthBytes = 4
	bestRatio   = 32 // Snappy cannot reach it
)

// Encode writes a message.
func Encode(head any, vectors ...[]float32) ([]byte, error) {
	var plain bytes.Buffer
	if err := gob.NewEncoder(&plain).Encode(head); err != nil {
		return nil, err
	}
	floats := 0
	for _, vector := range vectors {
		floats += len(vector)
	}
	if size := plain.Len() + 4*floats; size > LargestMessage {
		return nil, fmt.Errorf("a message of %d MB is over a cluster's limit of %d MB", size>>20, LargestMessage>>20)
	}
	packed := s2.EncodeSnappy(nil, plain.Bytes())
	message := make([]byte, 0, lengthBytes+len(packed)+4*floats)
	message = append(binary.LittleEndian.AppendUint32(message, uint32(len(packed))), packed...)
	for _, vector := range vectors {
		for _, value := range vector {
			message = binary.LittleEndian.AppendUint32(message, math.Float32bits(value))
		}
	}
	return message, nil
}

// Vector is floats as a message holds them.
type Vector []byte

// CopyTo needs room for exactly the floats that there are.
func (v Vector) CopyTo(values []float32) {
	for i := range values {
		values[i] = math.Float32frombits(binary.LittleEndian.Uint32(v[4*i : 4*i+4]))
	}
}

// Decode reads a message that has no vectors.
func Decode(message []byte, head any) error {
	_, err := DecodeVectors(message, head, 0)
	return err
}

// DecodeVectors reads a message whose vectors all have one size. They share its memory.
func DecodeVectors(message []byte, head any, size int) ([]Vector, error) {
	if len(message) < lengthBytes {
		return nil, errors.New("it is cut short")
	}
	length, rest := binary.LittleEndian.Uint32(message), message[lengthBytes:]
	if uint64(length) > uint64(len(rest)) {
		return nil, errors.New("its head is longer than the whole")
	}
	packed, rest := rest[:length], rest[length:]
	if unpacked, err := s2.DecodedLen(packed); err != nil || unpacked > LargestMessage || unpacked/bestRatio > len(packed) {
		return nil, errors.New("its head claims an impossible size")
	}
	plain, err := s2.Decode(nil, packed)
	if err != nil {
		return nil, err
	}
	if err := gob.NewDecoder(bytes.NewReader(plain)).Decode(head); err != nil || len(rest) == 0 {
		return nil, err
	}
	if size == 0 || len(rest)%(4*size) != 0 {
		return nil, fmt.Errorf("%d bytes follow its head, which are not vectors of %d floats", len(rest), size)
	}
	return slices.Collect(slices.Chunk(Vector(rest), 4*size)), nil
}
