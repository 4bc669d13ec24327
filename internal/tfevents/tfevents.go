// Package tfevents writes scalars in TensorBoard's event files, and cuts such
// files back to a step.
//
// A file is a series of records: a length, its checksum, an Event message in
// protocol buffer form, and that message's checksum.
package tfevents

import (
	"bufio"
	"encoding/binary"
	"hash/crc32"
	"io"
	"math"
	"time"
)

// The keys, each a field number and a wire type, of Event, Summary and Summary.Value.
const (
	eventWallTime = 1<<3 | 1
	eventStep     = 2 << 3
	eventVersion  = 3<<3 | 2
	eventSummary  = 5<<3 | 2
	summaryValue  = 1<<3 | 2
	valueTag      = 1<<3 | 2
	valueNumber   = 2<<3 | 5
)

const (
	headSize   = 12
	sumSize    = 4
	stepOffset = 10 // in an event of ours, which begins with its time and step
	maxEvent   = 1 << 20
)

// Scalar is one point of the curve with a tag.
type Scalar struct {
	Tag   string
	Value float32
}

// Header returns the record with which a file begins.
func Header(at time.Time) []byte {
	return record(appendField(beginEvent(at, 0), eventVersion, []byte("brain.Event:2")))
}

// Scalars returns the record of some values at a step.
func Scalars(at time.Time, step int, scalars []Scalar) []byte {
	var summary, value []byte
	for _, scalar := range scalars {
		value = append(appendField(value[:0], valueTag, []byte(scalar.Tag)), valueNumber)
		value = binary.LittleEndian.AppendUint32(value, math.Float32bits(scalar.Value))
		summary = appendField(summary, summaryValue, value)
	}
	return record(appendField(beginEvent(at, step), eventSummary, summary))
}

func beginEvent(at time.Time, step int) []byte {
	event := binary.LittleEndian.AppendUint64([]byte{eventWallTime}, math.Float64bits(float64(at.UnixMicro())/1e6))
	return binary.AppendUvarint(append(event, eventStep), uint64(step))
}

func appendField(message []byte, key byte, contents []byte) []byte {
	return append(binary.AppendUvarint(append(message, key), uint64(len(contents))), contents...)
}

func record(event []byte) []byte {
	out := binary.LittleEndian.AppendUint64(make([]byte, 0, headSize+len(event)+sumSize), uint64(len(event)))
	out = append(binary.LittleEndian.AppendUint32(out, checksum(out)), event...)
	return binary.LittleEndian.AppendUint32(out, checksum(event))
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// checksum is the format's "masked" CRC-32C.
func checksum(data []byte) uint32 {
	sum := crc32.Checksum(data, castagnoli)
	return (sum>>15 | sum<<17) + 0xa282ead8
}

// Prefix measures the whole records, up to a step, with which a file written by
// this package begins. It returns their size and the last one's step.
func Prefix(file io.Reader, upTo int) (size int64, step int) {
	reader := bufio.NewReaderSize(file, maxEvent)
	for {
		head, err := reader.Peek(headSize)
		if err != nil {
			return size, step
		}
		length := binary.LittleEndian.Uint64(head)
		if length <= stepOffset || length > maxEvent || binary.LittleEndian.Uint32(head[8:]) != checksum(head[:8]) {
			return size, step
		}
		whole, err := reader.Peek(headSize + int(length) + sumSize)
		if err != nil {
			return size, step
		}
		event, sum := whole[headSize:][:length], whole[headSize+length:]
		next, _ := binary.Uvarint(event[stepOffset:])
		if binary.LittleEndian.Uint32(sum) != checksum(event) || next > uint64(upTo) {
			return size, step
		}
		size, step = size+int64(len(whole)), int(next)
		_, _ = reader.Discard(len(whole)) // they are in the buffer
	}
}
