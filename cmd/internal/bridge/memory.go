package bridge

import (
	"fmt"
	"unsafe"
)

// maxSharedBytes bounds the arrays of one environment or evaluation.
const maxSharedBytes = 8 << 30

// memory lays out named arrays in one block that the parent maps too.
type memory struct {
	arrays []sharedArray
	size   int
}

// sharedArray tells the parent where an array lies.
type sharedArray struct {
	Name   string `json:"name"`
	Type   string `json:"type"` // as NumPy names it
	Shape  []int  `json:"shape"`
	Offset int    `json:"offset"`

	bind func(block []byte)
}

// share reserves an array of so many rows, and points into at it once the block
// is mapped. The slice also covers margin rows at each end, which the parent does
// not see.
func share[T bool | int32 | float32 | uint64](m *memory, into *[]T, name string, margin, rows int, shape ...int) {
	const cacheLine = 64
	var zero T
	width, start := 1, m.size
	for _, n := range shape {
		width *= n
	}
	length, itemSize := (rows+2*margin)*width, int(unsafe.Sizeof(zero))
	m.size += (length*itemSize/cacheLine + 1) * cacheLine
	m.arrays = append(m.arrays, sharedArray{
		Name: name, Type: fmt.Sprintf("%T", zero), Shape: append([]int{rows}, shape...), Offset: start + margin*width*itemSize,
		bind: func(block []byte) { *into = unsafe.Slice((*T)(unsafe.Pointer(&block[start])), length) },
	})
}

// open maps the block that the parent has named. It lasts as long as the process.
func (m *memory) open(name string) error {
	if m.size > maxSharedBytes {
		return fmt.Errorf("the arrays would take %d MB, and the limit is %d MB: play fewer games at once", m.size>>20, maxSharedBytes>>20)
	}
	block, err := mapShared(name, m.size)
	if err != nil {
		return fmt.Errorf("sharing %d bytes of memory: %w", m.size, err)
	}
	for _, array := range m.arrays {
		array.bind(block)
	}
	return nil
}

func (m *memory) describe() message { return message{"size": m.size, "arrays": m.arrays} }
