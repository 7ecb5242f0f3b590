package stackmap

// Version 3 of LLVM's format. Text and bytes hold the same fields in the same
// order, so one reader and one writer serve both.

import (
	"math"

	"github.com/rs4gc/rs4gc/internal/support/diag"
)

const (
	llvmVersion   = 3
	constantIndex = Constant + 1
	// MaxLocations is how many locations a record of LLVM's can hold.
	MaxLocations = math.MaxUint16
	// LLVMHeaderSize is the bytes of a map's header.
	LLVMHeaderSize = 16
	// LLVMFunctionSize is the bytes that each function takes beside its records.
	LLVMFunctionSize = 24
)

// A Source yields the fields of a map. After its first fault it yields zeros.
type Source interface {
	// Uint reads a field of so many bytes.
	Uint(width int) uint64
	// Number is Uint for a field that the assembler or the linker fills in.
	Number(width int) Number
	// Align passes the padding up to a multiple of 8 bytes.
	Align()
	// Pos is where the next field starts.
	Pos() diag.Pos
	// Fail records a fault, unless there is one already, and Err returns it.
	Fail(pos diag.Pos, format string, args ...any)
	Err() error
}

// A Fault is the part of a Source that remembers what went wrong first.
type Fault struct{ err error }

// Fail records a fault, unless there is one already.
func (f *Fault) Fail(pos diag.Pos, format string, args ...any) {
	if f.err == nil {
		f.err = diag.Errorf(pos, format, args...)
	}
}

// Err returns the first fault, which is a *diag.Diagnostic.
func (f *Fault) Err() error { return f.err }

// ReadLLVM reads one map. A count in it is never trusted beyond the fields that follow.
func ReadLLVM(in Source) (*Map, error) {
	start := in.Pos()
	version := in.Uint(1)
	if version != llvmVersion {
		in.Fail(start, "this stack map has version %d, and rs4gc reads LLVM's version %d", version, llvmVersion)
	}
	in.Uint(1)
	in.Uint(2)
	functionCount, constantCount := in.Uint(4), in.Uint(4)
	recordCountPos := in.Pos()
	recordCount := in.Uint(4)

	m := &Map{Format: LLVM, Size: LLVMHeaderSize + LLVMFunctionSize*int(functionCount) + 8*int(constantCount)}
	var shares []uint64
	total := uint64(0)
	for i := uint64(0); i < functionCount && in.Err() == nil; i++ {
		m.Functions = append(m.Functions, Function{Start: in.Number(8), FrameSize: in.Uint(8)})
		shares = append(shares, in.Uint(8))
		total += min(shares[i], math.MaxUint32+1)
	}
	if total != recordCount {
		in.Fail(recordCountPos, "the stack map counts %d records, but its functions have %d", recordCount, total)
	}
	var constants []int64
	for i := uint64(0); i < constantCount && in.Err() == nil; i++ {
		constants = append(constants, int64(in.Uint(8)))
	}
	for f, share := range shares {
		for i := uint64(0); i < share && in.Err() == nil; i++ {
			record := readRecord(in, constants)
			m.Functions[f].Records = append(m.Functions[f].Records, record)
			m.Size += record.LLVMSize()
		}
	}
	return m, in.Err()
}

// LLVMSize returns how many bytes the record takes in LLVM's format, with a pair for each slot of its runs.
func (r *Record) LLVMSize() int {
	return (16+12*r.expandedLocations()+7)&^7 + (4+4*len(r.LiveOuts)+7)&^7
}

func readRecord(in Source, constants []int64) Record {
	record := Record{Pos: in.Pos(), ID: in.Uint(8), Offset: in.Number(4)}
	in.Uint(2)
	record.Locations = make([]Location, in.Uint(2))
	for i := range record.Locations {
		record.Locations[i] = readLocation(in, constants)
	}
	in.Align()
	in.Uint(2)
	for range in.Uint(2) {
		register := in.Uint(2)
		in.Uint(1)
		record.LiveOuts = append(record.LiveOuts, LiveOut{uint16(register), uint8(in.Uint(1))})
	}
	in.Align()
	return record
}

func readLocation(in Source, constants []int64) Location {
	pos := in.Pos()
	kind := Kind(in.Uint(1))
	in.Uint(1)
	size, register := uint16(in.Uint(2)), uint16(in.Uint(2))
	in.Uint(2)
	value := int64(int32(in.Uint(4)))
	switch {
	case kind < Register || kind > constantIndex:
		in.Fail(pos, "a location cannot be of kind %d; the kinds are 1 to 5", uint8(kind))
	case kind != constantIndex:
		return Location{kind, size, register, value}
	case value < 0 || value >= int64(len(constants)):
		in.Fail(pos, "this location names constant %d, and the stack map has %d", value, len(constants))
	default:
		return Location{Constant, size, register, constants[value]}
	}
	return NewConstant(0)
}

// A Sink takes the fields of a map.
type Sink interface {
	Int(width int, value int64)
	Number(width int, number Number)
	Align()
}

// WriteLLVM writes the map as llc would. No record may have runs, or more than MaxLocations.
func (m *Map) WriteLLVM(out Sink) {
	constants, indexes := m.constantPool()
	records := 0
	for _, f := range m.Functions {
		records += len(f.Records)
	}
	out.Int(1, llvmVersion)
	out.Int(1, 0)
	out.Int(2, 0)
	out.Int(4, int64(len(m.Functions)))
	out.Int(4, int64(len(constants)))
	out.Int(4, int64(records))
	for _, f := range m.Functions {
		out.Number(8, f.Start)
		out.Int(8, int64(f.FrameSize))
		out.Int(8, int64(len(f.Records)))
	}
	for _, constant := range constants {
		out.Int(8, constant)
	}
	for _, f := range m.Functions {
		for i := range f.Records {
			f.Records[i].writeLLVM(out, indexes)
		}
	}
}

func (l Location) isPooled() bool { return l.Kind == Constant && l.Value != int64(int32(l.Value)) }

// constantPool returns the constants that need more than 32 bits, in order of first use, and the index of each.
func (m *Map) constantPool() (constants []int64, indexes map[int64]int64) {
	indexes = map[int64]int64{}
	for _, f := range m.Functions {
		for _, r := range f.Records {
			for _, l := range r.Locations {
				if !l.isPooled() {
					continue
				}
				if _, known := indexes[l.Value]; !known {
					indexes[l.Value] = int64(len(constants))
					constants = append(constants, l.Value)
				}
			}
		}
	}
	return constants, indexes
}

func (r *Record) writeLLVM(out Sink, indexes map[int64]int64) {
	out.Int(8, int64(r.ID))
	out.Number(4, r.Offset)
	out.Int(2, 0)
	out.Int(2, int64(len(r.Locations)))
	for _, l := range r.Locations {
		if l.isPooled() {
			l.Kind, l.Value = constantIndex, indexes[l.Value]
		}
		out.Int(1, int64(l.Kind))
		out.Int(1, 0)
		out.Int(2, int64(l.Size))
		out.Int(2, int64(l.Register))
		out.Int(2, 0)
		out.Int(4, l.Value)
	}
	out.Align()
	out.Int(2, 0)
	out.Int(2, int64(len(r.LiveOuts)))
	for _, live := range r.LiveOuts {
		out.Int(2, int64(live.Register))
		out.Int(1, 0)
		out.Int(1, int64(live.Size))
	}
	out.Align()
}
