package datasets

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strings"
	"unsafe"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"
)

type number interface {
	int | int32 | uint64 | float32 | float64
}

// stored is a number as any tool may have written it.
type stored interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64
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
		err = appendFlags(typed, from, first, end)
	case *[]string:
		err = appendStrings(typed, from, first, end)
	}
	return to, err
}

func wrongType[T value](found arrow.Array) error {
	return fmt.Errorf("it holds %s, not %s", found.DataType(), typeOf[T]())
}

func appendStrings(to *[]string, from arrow.Array, first, end int) error {
	source, ok := from.(interface{ Value(int) string })
	if !ok {
		return wrongType[string](from)
	}
	for i := first; i < end; i++ {
		*to = append(*to, strings.Clone(source.Value(i))) // or one string would hold a whole batch in memory
	}
	return nil
}

// appendFlags also takes the numbers 0 and 1.
func appendFlags(to *[]bool, from arrow.Array, first, end int) error {
	if flags, ok := from.(*array.Boolean); ok {
		for i := first; i < end; i++ {
			*to = append(*to, flags.Value(i))
		}
		return nil
	}
	var numbers []float32
	if appendNumbers(&numbers, from, first, end) != nil {
		return wrongType[bool](from)
	}
	for _, n := range numbers {
		if n != 0 && n != 1 {
			return fmt.Errorf("%v is neither true nor false", n)
		}
		*to = append(*to, n == 1)
	}
	return nil
}

func appendNumbers[T number](to *[]T, from arrow.Array, first, end int) error {
	switch typed := from.(type) {
	case *array.Int8:
		return convert(to, typed.Int8Values()[first:end], 0)
	case *array.Int16:
		return convert(to, typed.Int16Values()[first:end], 0)
	case *array.Int32:
		return convert(to, typed.Int32Values()[first:end], 0)
	case *array.Int64:
		return convert(to, typed.Int64Values()[first:end], 0)
	case *array.Uint8:
		return convert(to, typed.Uint8Values()[first:end], 0)
	case *array.Uint16:
		return convert(to, typed.Uint16Values()[first:end], 0)
	case *array.Uint32:
		return convert(to, typed.Uint32Values()[first:end], 0)
	case *array.Uint64:
		return convert(to, typed.Uint64Values()[first:end], 0)
	case *array.Float32:
		return convert(to, typed.Float32Values()[first:end], 1<<24)
	case *array.Float64:
		return convert(to, typed.Float64Values()[first:end], 1<<53)
	}
	return wrongType[T](from)
}

// convert never changes a whole number. From inexact on, a float may have been
// rounded from another, as a seed would be; inexact is 0 for integers.
func convert[T number, F stored](to *[]T, from []F, inexact float64) error {
	if same, ok := any(from).([]T); ok {
		*to = append(*to, same...)
		return nil
	}
	whole := !arrow.IsFloating(typeOf[T]().ID())
	for _, n := range from {
		switch {
		case whole && inexact > 0 && math.Abs(float64(n)) >= inexact:
			return fmt.Errorf("%v has lost digits as a float: keep the column as %s", n, typeOf[T]())
		case whole && (F(T(n)) != n || (T(n) < 0) != (n < 0)):
			return fmt.Errorf("%v does not fit in %s", n, typeOf[T]())
		}
		*to = append(*to, T(n))
	}
	return nil
}
