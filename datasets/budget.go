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

// budget is an allocator that panics, as the libraries give it no other way to
// refuse, once a batch has taken too much.
type budget struct {
	parent memory.Allocator
	spent  int
}

// errPastBudget is the value of that panic.
var errPastBudget = fmt.Errorf("a batch of rows takes more than the limit of %d MB unpacked: write smaller batches or row groups", maxBatchBytes>>20)

// renew is called between batches, when the last is no longer used.
func (b *budget) renew() {
	if b.spent > maxBatchBytes/4 {
		debug.FreeOSMemory()
	}
	b.spent = 0
}

func (b *budget) spend(size int) int {
	if size > maxBatchBytes-b.spent {
		panic(errPastBudget)
	}
	b.spent += max(size, 0)
	return size
}

func (b *budget) Allocate(size int) []byte { return memory.DefaultAllocator.Allocate(b.spend(size)) }

func (b *budget) Reallocate(size int, old []byte) []byte {
	if size > cap(old) {
		b.spend(size)
	}
	return memory.DefaultAllocator.Reallocate(size, old)
}

func (*budget) Free([]byte) {}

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
