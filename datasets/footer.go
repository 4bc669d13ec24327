package datasets

import (
	"encoding/binary"
	"errors"
	"io"

	flatbuffers "github.com/google/flatbuffers/go"
)

// Arrow v15 builds a file's schema with make, past any allocator and with no further
// read, from whatever counts the footer states. One damaged byte would end the process
// for lack of memory, which cannot be recovered from, so they are added up first.

const (
	maxFooterBytes   = 64 << 20
	maxSchemaEntries = 10_000 // columns, nested types and metadata keys
)

// Offsets in the vtables of Arrow's File.fbs and Schema.fbs.
const (
	footerSchema   = 6
	schemaFields   = 6
	schemaMetadata = 8
	fieldChildren  = 14
	fieldMetadata  = 16
)

var errFooter = errors.New("its footer is unreadable")

// checkArrowFooter panics on an offset that leaves the footer.
func checkArrowFooter(f contents) error {
	var tail [10]byte // the footer's length and "ARROW1"
	end, err := f.Seek(-int64(len(tail)), io.SeekEnd)
	if err != nil {
		return errFooter
	}
	if _, err := f.ReadAt(tail[:], end); err != nil {
		return err
	}
	size := int64(binary.LittleEndian.Uint32(tail[:]))
	if string(tail[4:]) != "ARROW1" || size > min(end, maxFooterBytes) {
		return errFooter
	}
	footer := flatbuffers.Table{Bytes: make([]byte, size)}
	if _, err := f.ReadAt(footer.Bytes, end-size); err != nil {
		return err
	}
	footer.Pos = flatbuffers.GetUOffsetT(footer.Bytes)
	schema := footer.Indirect(footer.Pos + flatbuffers.UOffsetT(footer.Offset(footerSchema)))
	if entriesLeft(flatbuffers.Table{Bytes: footer.Bytes, Pos: schema}, schemaFields, schemaMetadata, maxSchemaEntries) < 0 {
		return errFooter
	}
	return nil
}

// entriesLeft takes the entries of a schema or a field from a budget.
func entriesLeft(table flatbuffers.Table, children, metadata flatbuffers.VOffsetT, budget int) int {
	if at := flatbuffers.UOffsetT(table.Offset(metadata)); at != 0 {
		budget -= table.VectorLen(at)
	}
	at := flatbuffers.UOffsetT(table.Offset(children))
	if at == 0 {
		return budget
	}
	count := table.VectorLen(at)
	budget -= count
	for i := 0; i < count && budget >= 0; i++ {
		child := table.Indirect(table.Vector(at) + flatbuffers.UOffsetT(i*flatbuffers.SizeUOffsetT))
		budget = entriesLeft(flatbuffers.Table{Bytes: table.Bytes, Pos: child}, fieldChildren, fieldMetadata, budget)
	}
	return budget
}
