// Package raw shows arrays as their bytes and back, with no copy. Every processor that salvo runs
// on is little-endian, as its protocols are.
package raw

import "unsafe"

// Element is a type whose arrays pass between programs.
type Element interface {
	~bool | ~byte | ~int32 | ~float32
}

// Bytes shares memory with the values.
func Bytes[T Element](values []T) []byte {
	var one T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(one)))
}

// As shares memory with the bytes, which must be aligned for the type.
func As[T Element](data []byte) []T {
	var one T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(one)))
}
