package packed

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap"
)

// Decode reads the sections of one file as one map. The position of an error, which is
// a *diag.Diagnostic, counts the bytes of all the sections before it.
func Decode(sections []stackmap.Section) (*stackmap.Map, error) {
	m := &stackmap.Map{Format: stackmap.Packed}
	tables := map[uint64]*table{}
	var code []*reader // a chunk may come before its table
	for _, section := range sections {
		in := &reader{Cursor: stackmap.Cursor{Section: section}, before: m.Size}
		for in.More() {
			address := in.here()
			kind, body := in.chunk()
			if kind == codeKind {
				code = append(code, body)
			} else {
				tables[address] = body.table()
			}
			if err := body.err(); err != nil {
				return nil, err
			}
		}
		m.Size += len(section.Data)
	}
	for _, body := range code {
		m.Functions = body.appendFunctions(m.Functions, tables)
		if err := body.err(); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// A reader is a cursor in a section, which so many bytes of others come before.
type reader struct {
	stackmap.Cursor
	before int
	// version is that of the chunk at hand.
	version uint64
}

func (r *reader) here() uint64 { return r.Address + uint64(r.At) }

func (r *reader) err() error {
	var fault *diag.Diagnostic
	if !errors.As(r.Err(), &fault) {
		return nil
	}
	return diag.Errorf(fault.Pos+diag.Pos(r.before), "%s", fault.Message)
}

// check fails unless what was just read is as it should be.
func (r *reader) check(holds bool, fault string) {
	if !holds {
		r.Fail(max(r.Pos()-1, 0), "the packed stack map is damaged: %s", fault)
	}
}

// chunk passes a chunk, and returns a reader of its body, which has the fault if there is one.
func (r *reader) chunk() (kind uint64, body *reader) {
	start := r.Pos()
	r.version = r.Uint(1)
	if r.version != version && r.version != repeatingVersion {
		r.Fail(start, "this packed stack map has version %d, and this rs4gc reads versions up to %d", r.version, repeatingVersion)
	}
	kind = r.Uint(1)
	r.check(kind == tableKind || kind == codeKind && r.version == version, "a chunk is of no known kind")
	size := len(r.Take(r.unsigned(math.MaxInt32)))
	inner := *r
	inner.Data, inner.At = r.Data[:r.At], r.At-size
	return kind, &inner
}

func (r *reader) unsigned(limit uint64) uint64 {
	value, size := binary.Uvarint(r.Data[r.At:])
	r.Take(uint64(max(size, 1)))
	r.check(size > 0 && value <= limit, "a number is out of range")
	if r.Err() != nil {
		return 0
	}
	return value
}

func (r *reader) signed() int64 {
	zigzag := r.unsigned(math.MaxUint64)
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

// count reads how many things follow, each of which takes a byte at least.
func (r *reader) count() uint64 { return r.unsigned(uint64(len(r.Data) - r.At)) }

func (r *reader) reference() uint64 {
	field := r.here()
	return field + uint64(int32(r.Uint(4)))
}

func (r *reader) location() stackmap.Location {
	head := r.unsigned(1<<(16+registerShift) - 1)
	l := stackmap.Location{Kind: stackmap.Register + stackmap.Kind(head&kindMask), Size: usualSize, Register: uint16(head >> registerShift)}
	if head&sizedBit != 0 {
		l.Size = uint16(r.unsigned(math.MaxUint16))
	}
	l.Value = r.signed()
	r.check(l.Kind == stackmap.Constant || l.Value == int64(int32(l.Value)), "an offset is out of range")
	return l
}

func (r *reader) locations() (list []stackmap.Location) {
	for n := r.count(); n > 0 && r.Err() == nil; n-- {
		list = append(list, r.location())
	}
	return list
}

type set struct {
	locations []stackmap.Location // the pairs and then the allocas
	runs      []stackmap.Run
}

type table struct {
	firstID uint64
	sets    []set
	details []stackmap.Record
	// joined has the locations of each set with each of the details, which records share.
	joined map[[2]uint64][]stackmap.Location
}

func (r *reader) table() *table {
	t := &table{firstID: r.unsigned(math.MaxUint64), sets: []set{noRoots: {}}, joined: map[[2]uint64][]stackmap.Location{}}
	for n := r.count(); n > 0 && r.Err() == nil; n-- {
		t.sets = append(t.sets, r.set())
	}
	for n := r.count(); n > 0 && r.Err() == nil; n-- {
		details := stackmap.Record{Locations: r.locations()}
		for live := r.count(); live > 0 && r.Err() == nil; live-- {
			details.LiveOuts = append(details.LiveOuts, stackmap.LiveOut{Register: uint16(r.unsigned(math.MaxUint16)), Size: uint8(r.unsigned(math.MaxUint8))})
		}
		t.details = append(t.details, details)
	}
	r.check(!r.More(), "a table is longer than what it holds")
	return t
}

func (r *reader) set() (s set) {
	head := r.unsigned(math.MaxInt32)
	for n := head >> 1; n > 0 && r.Err() == nil; n-- {
		span := r.span()
		if span.Count > 1 {
			s.runs = append(s.runs, span)
			continue
		}
		for _, slot := range span.Pattern() {
			s.locations = append(s.locations, slot, slot)
		}
	}
	if head&1 == 0 {
		return s
	}
	paired := r.locations()
	r.check(len(paired)%2 == 0, "a base has no derived pointer")
	// The slots go between the two, lest a pair of allocas at the end be taken for two that are not paired.
	s.locations = slices.Concat(paired, s.locations, r.locations())
	return s
}

func (r *reader) span() stackmap.Run {
	span := stackmap.Run{First: r.location(), Count: 1}
	r.check(span.First.Kind == stackmap.Indirect, "a span is not in memory")
	span.Following = r.unsigned(math.MaxUint64)
	if r.version == repeatingVersion {
		span.Count += int64(r.unsigned(math.MaxInt32))
	}
	if span.Count > 1 {
		span.Stride = int64(r.unsigned(math.MaxInt32))
		r.check(span.Stride >= max(span.Extent(), 1), "the repetitions of a span overlap")
		r.check(span.First.Value+(span.Count-1)*span.Stride+span.Extent() <= math.MaxInt32, "an offset is out of range")
	}
	return span
}

func (r *reader) appendFunctions(functions []stackmap.Function, tables map[uint64]*table) []stackmap.Function {
	t := tables[r.reference()]
	r.check(t != nil, "a code chunk does not lead to a table")
	if r.Err() != nil {
		return nil
	}
	at, id, details := r.reference(), t.firstID, uint64(0)
	for r.More() {
		at += r.unsigned(math.MaxUint32)
		f := stackmap.Function{Start: stackmap.Number{Value: at}, FrameSize: r.unsigned(math.MaxUint64) - 1}
		for n := r.count(); n > 0; n-- {
			pos := r.Pos() + diag.Pos(r.before)
			at += r.unsigned(math.MaxUint32)
			head := r.unsigned(uint64(len(t.sets))<<1 - 1)
			if head&1 != 0 {
				details = r.unsigned(math.MaxUint64)
				id += uint64(r.signed())
			}
			r.check(details < uint64(len(t.details)), "a record's details are not in the table")
			if r.Err() != nil {
				return nil
			}
			record := stackmap.Record{
				Pos: pos, ID: id, Offset: stackmap.Number{Value: at - f.Start.Value},
				Locations: t.locations(head>>1, details), LiveOuts: t.details[details].LiveOuts, Runs: t.sets[head>>1].runs,
			}
			if len(record.Runs) > 0 {
				_, isStatepoint := record.Statepoint()
				r.check(isStatepoint && !record.IsFrame(), "a record has roots, but is not a statepoint's")
			}
			f.Records = append(f.Records, record)
		}
		functions = append(functions, f)
	}
	return functions
}

func (t *table) locations(set, details uint64) []stackmap.Location {
	key := [2]uint64{set, details}
	if t.joined[key] == nil {
		t.joined[key] = slices.Concat(t.details[details].Locations, t.sets[set].locations)
	}
	return t.joined[key]
}
