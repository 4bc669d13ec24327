package datasets

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"unsafe"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"
)

type number interface {
	int | int32 | uint64 | float32 | float64
}

type value interface{ number | bool | string }

var errNull = errors.New("it holds a null: fill or drop those rows")

func typeOf[T value]() arrow.DataType {
	switch any(*new(T)).(type) {
	case int:
		return arrow.PrimitiveTypes.Int64
	case int32:
		return arrow.PrimitiveTypes.Int32
	case uint64:
		return arrow.PrimitiveTypes.Uint64
	case float32:
		return arrow.PrimitiveTypes.Float32
	case float64:
		return arrow.PrimitiveTypes.Float64
	case bool:
		return arrow.FixedWidthTypes.Boolean
	default:
		return arrow.BinaryTypes.String
	}
}

func bytesOf[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(*new(T))))
}

func bufferOf[T any](values []T) *memory.Buffer { return memory.NewBufferBytes(bytesOf(values)) }

// toArrow shares the memory of fixed-size numbers.
func toArrow[T value](values []T) arrow.ArrayData {
	buffers := []*memory.Buffer{nil, nil}
	switch typed := any(values).(type) {
	case []bool:
		buffers[1] = bufferOf(packBits(typed))
	case []int:
		wide := make([]int64, len(typed))
		for i, n := range typed {
			wide[i] = int64(n)
		}
		buffers[1] = bufferOf(wide)
	case []string:
		offsets := make([]int32, len(typed)+1)
		for i, text := range typed {
			offsets[i+1] = offsets[i] + int32(len(text))
		}
		buffers = []*memory.Buffer{nil, bufferOf(offsets), bufferOf([]byte(strings.Join(typed, "")))}
	default:
		buffers[1] = bufferOf(values)
	}
	return array.NewData(typeOf[T](), len(values), buffers, nil, 0, 0)
}

// packBits makes an Arrow bitmap, eight flags at a time: the product moves the
// low bit of each byte into the top byte.
func packBits(flags []bool) []byte {
	const gather = 0x0102040810204080
	packed, rest := make([]byte, 0, len(flags)/8+1), bytesOf(flags)
	for ; len(rest) >= 8; rest = rest[8:] {
		packed = append(packed, byte(binary.LittleEndian.Uint64(rest)*gather>>56))
	}
	if len(rest) > 0 {
		var last [8]byte
		copy(last[:], rest)
		packed = append(packed, byte(binary.LittleEndian.Uint64(last[:])*gather>>56))
	}
	return packed
}

// fromArrow appends values of an array. It accepts the other widths and string
// layouts that tools choose when they rewrite a table.
func fromArrow[T value](to []T, from arrow.Array, first, end int) ([]T, error) {
	for i := first; from.NullN() > 0 && i < end; i++ {
		if from.IsNull(i) {
			return nil, errNull
		}
	}
	if first == end {
		return to, nil
	}
	var err error
	if dictionary, ok := from.(*array.Dictionary); ok {
		for i := first; i < end && err == nil; i++ {
			index := dictionary.GetValueIndex(i)
			to, err = fromArrow(to, dictionary.Dictionary(), index, index+1)
		}
		return to, err
	}
	switch typed := any(&to).(type) {
	case *[]int:
		err = appendNumbers(typed, from, first, end)
	case *[]int32:
		err = appendNumbers(typed, from, first, end)
	case *[]uint64:
		err = appendNumbers(typed, from, first, end)
	case *[]float32:
		err = appendNumbers(typed, from, first, end)
	case *[]float64:
		err = appendNumbers(typed, from, first, end)
	case *[]bool:
		err = appendEach(typed, from, first, end, func(flag bool) bool { return flag })
	case *[]string:
		err = appendEach(typed, from, first, end, strings.Clone) // or one string would hold a whole batch in memory
	}
	return to, err
}

func wrongType[T value](found arrow.Array) error {
	return fmt.Errorf("it holds %s, not %s", found.DataType(), typeOf[T]())
}

func appendEach[T bool | string](to *[]T, from arrow.Array, first, end int, own func(T) T) error {
	source, ok := from.(interface{ Value(int) T })
	if !ok {
		return wrongType[T](from)
	}
	for i := first; i < end; i++ {
		*to = append(*to, own(source.Value(i)))
	}
	return nil
}

func appendNumbers[T number](to *[]T, from arrow.Array, first, end int) error {
	switch typed := from.(type) {
	case *array.Int32:
		return convert(to, typed.Int32Values()[first:end])
	case *array.Int64:
		return convert(to, typed.Int64Values()[first:end])
	case *array.Uint32:
		return convert(to, typed.Uint32Values()[first:end])
	case *array.Uint64:
		return convert(to, typed.Uint64Values()[first:end])
	}
	if !arrow.IsFloating(typeOf[T]().ID()) { // a seed that has been a float has lost bits
		return wrongType[T](from)
	}
	switch typed := from.(type) {
	case *array.Float32:
		return convert(to, typed.Float32Values()[first:end])
	case *array.Float64:
		return convert(to, typed.Float64Values()[first:end])
	}
	return wrongType[T](from)
}

func convert[T number, F int32 | int64 | uint32 | uint64 | float32 | float64](to *[]T, from []F) error {
	if same, ok := any(from).([]T); ok {
		*to = append(*to, same...)
		return nil
	}
	exact := !arrow.IsFloating(typeOf[T]().ID())
	for _, n := range from {
		if exact && (F(T(n)) != n || (T(n) < 0) != (n < 0)) {
			return fmt.Errorf("%v does not fit in %s", n, typeOf[T]())
		}
		*to = append(*to, T(n))
	}
	return nil
}
