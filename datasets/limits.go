package datasets

import (
	"fmt"
	"runtime/debug"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"
)

// A few bytes of a file can stand for gigabytes, by compression or by damage.
const (
	maxBatchBytes   = 1 << 30   // read and unpacked
	maxGzippedBytes = 256 << 20 // a whole file, unpacked
	maxTextBytes    = 256 << 20 // in one episode
	maxListValues   = 4096      // in a row of the episodes table
)

var errBatchTooLarge = fmt.Errorf("a batch of rows takes more than the limit of %d MB unpacked: write smaller batches or row groups", maxBatchBytes>>20)

// batchLimit counts the bytes that a batch has taken. Those that are freed still
// count, since the Parquet reader goes on using pages that it has freed.
type batchLimit struct{ spent int }

// reset is called between batches, when the last is no longer used.
func (l *batchLimit) reset() {
	if l.spent > maxBatchBytes/4 {
		debug.FreeOSMemory()
	}
	l.spent = 0
}

// spend panics with errBatchTooLarge, as an allocator has no other way to refuse.
func (l *batchLimit) spend(size int) int {
	if size > maxBatchBytes-l.spent {
		panic(errBatchTooLarge)
	}
	l.spent += max(size, 0)
	return size
}

type limitedAllocator struct {
	memory.Allocator
	limit *batchLimit
}

func (a limitedAllocator) Allocate(size int) []byte { return a.Allocator.Allocate(a.limit.spend(size)) }

func (a limitedAllocator) Reallocate(size int, old []byte) []byte {
	if size > cap(old) {
		a.limit.spend(size)
	}
	return a.Allocator.Reallocate(size, old)
}

// textBytes measures the strings in some rows. A dictionary or a view can give
// one long string to many.
func textBytes(column arrow.Array, first, end int) (size int64) {
	switch typed := column.(type) {
	case array.ListLike:
		if _, plain := typed.ListValues().(interface{ Value(int) string }); plain || typed.ListValues().DataType().ID() == arrow.DICTIONARY {
			for row := first; row < end; row++ {
				start, stop := typed.ValueOffsets(row)
				size += textBytes(typed.ListValues(), int(start), int(stop))
			}
		}
	case *array.Dictionary:
		for row := first; row < end; row++ {
			if index := typed.GetValueIndex(row); typed.IsValid(row) {
				size += textBytes(typed.Dictionary(), index, index+1)
			}
		}
	case interface{ Value(int) string }:
		for row := first; row < end; row++ {
			size += int64(len(typed.Value(row)))
		}
	}
	return size
}
