// Package tfevents writes scalars in TensorBoard's event files.
//
// A file is a series of records: a length, its checksum, an Event message in
// protocol buffer form, and that message's checksum.
package tfevents

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"time"
)

// The keys, each a field number and a wire type, of Event, SessionLog, Summary and Summary.Value.
const (
	eventWallTime = 1<<3 | 1
	eventStep     = 2 << 3
	eventVersion  = 3<<3 | 2
	eventSummary  = 5<<3 | 2
	eventSession  = 7<<3 | 2
	sessionStatus = 1 << 3
	summaryValue  = 1<<3 | 2
	valueTag      = 1<<3 | 2
	valueNumber   = 2<<3 | 5
)

// Scalar is one point of the curve with a tag.
type Scalar struct {
	Tag   string
	Value float32
}

// Header returns the records with which a file begins. They have TensorBoard forget what
// earlier files hold from a step on.
func Header(at time.Time, fromStep int) []byte {
	const start = 1
	version := record(appendField(beginEvent(at, 0), eventVersion, []byte("brain.Event:2")))
	return append(version, record(appendField(beginEvent(at, fromStep), eventSession, []byte{sessionStatus, start}))...)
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
	out := binary.LittleEndian.AppendUint64(nil, uint64(len(event)))
	out = append(binary.LittleEndian.AppendUint32(out, checksum(out)), event...)
	return binary.LittleEndian.AppendUint32(out, checksum(event))
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// checksum is the format's "masked" CRC-32C.
func checksum(data []byte) uint32 {
	sum := crc32.Checksum(data, castagnoli)
	return (sum>>15 | sum<<17) + 0xa282ead8
}
