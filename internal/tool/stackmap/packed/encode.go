package packed

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap"
)

// An Encoding is a map whose root sets and details have been numbered.
type Encoding struct {
	source        *stackmap.Map
	sets, details pool
	sites         [][]site // by function and record
	firstID       uint64
	// repeats says that some record may have a run, so that the table needs the second version.
	repeats bool
}

// A site is a record, by the entries of the pools that it uses.
type site struct {
	id           uint64
	set, details *entry // set is nil unless the record is a statepoint's
}

// Encode takes ordinary and frame records alike. Its errors are *diag.Diagnostic.
func Encode(m *stackmap.Map) (*Encoding, error) {
	e := &Encoding{source: m, sites: make([][]site, len(m.Functions))}
	e.repeats = hasRuns(m)
	for f, function := range m.Functions {
		if err := function.CheckNotOutlined(); err != nil {
			return nil, err
		}
		for _, record := range function.Records {
			if record.ID == math.MaxUint64 && len(record.Locations) == 0 {
				return nil, diag.Errorf(record.Pos, "llc left this record empty, as it does when a call has more than %d locations; use --roots=frame", stackmap.MaxLocations)
			}
			resolved, err := record.Resolved()
			if err != nil {
				return nil, err
			}
			if len(e.details.entries) == 0 {
				e.firstID = resolved.ID
			}
			e.sites[f] = append(e.sites[f], e.newSite(&resolved))
		}
	}
	e.sets.number(noRoots + 1)
	e.details.number(0)
	return e, nil
}

func hasRuns(m *stackmap.Map) bool {
	return slices.ContainsFunc(m.Functions, func(f stackmap.Function) bool {
		return slices.ContainsFunc(f.Records, func(r stackmap.Record) bool { return r.MayHaveRuns() })
	})
}

func (e *Encoding) newSite(record *stackmap.Record) site {
	s, others := site{id: record.ID}, record.Locations
	if statepoint, ok := record.Statepoint(); ok {
		s.set = e.sets.use(e.encodeSet(statepoint, record.Runs))
		statepoint.Pairs, statepoint.Allocas = nil, nil
		others = statepoint.Locations()
	}
	details := appendCount(appendLocations(nil, others), len(record.LiveOuts))
	for _, live := range record.LiveOuts {
		details = appendCount(appendCount(details, int(live.Register)), int(live.Size))
	}
	s.details = e.details.use(details)
	return s
}

// A pool holds each distinct encoding once.
type pool struct {
	entries []*entry
	byBytes map[string]*entry
}

type entry struct {
	bytes       string
	uses, index int
}

func (p *pool) use(bytes []byte) *entry {
	known := p.byBytes[string(bytes)]
	if known == nil {
		if p.byBytes == nil {
			p.byBytes = map[string]*entry{}
		}
		known = &entry{bytes: string(bytes)}
		p.byBytes[known.bytes] = known
		p.entries = append(p.entries, known)
	}
	known.uses++
	return known
}

// number gives the shortest indexes to the entries that are used most.
func (p *pool) number(first int) {
	slices.SortStableFunc(p.entries, func(a, b *entry) int { return cmp.Compare(b.uses, a.uses) })
	for i, entry := range p.entries {
		entry.index = first + i
	}
}

func (p *pool) appendTo(out []byte) []byte {
	out = appendCount(out, len(p.entries))
	for _, entry := range p.entries {
		out = append(out, entry.bytes...)
	}
	return out
}

// Table returns the table's chunk.
func (e *Encoding) Table() []byte {
	body := binary.AppendUvarint(nil, e.firstID)
	body = e.details.appendTo(e.sets.appendTo(body))
	head := []byte{version, tableKind}
	if e.repeats {
		head[0] = repeatingVersion
	}
	return append(appendCount(head, len(body)), body...)
}

// A Place is the return address of a record, or with FunctionStart the start of the function. Both are indexes into the map.
type Place struct{ Function, Record int }

// FunctionStart is the Record of the place where a function starts.
const FunctionStart = -1

// A Sink takes a code chunk.
type Sink interface {
	Bytes(data []byte)
	// Sized writes the number of bytes that body writes, and then runs it.
	Sized(body func())
	// TableReference and Reference write the 32-bit distance from the field to its target.
	TableReference()
	Reference(to Place)
	Distance(from, to Place)
}

// WriteCode writes the chunk of some functions, which must lie in one section in this order.
func (e *Encoding) WriteCode(out Sink, functions []int) {
	out.Bytes([]byte{version, codeKind})
	out.Sized(func() {
		at := Place{functions[0], FunctionStart}
		out.TableReference()
		out.Reference(at)
		previous := site{id: e.firstID, details: &entry{}}
		for _, f := range functions {
			out.Distance(at, Place{f, FunctionStart})
			at = Place{f, FunctionStart}
			// A dynamic frame's size wraps round to 0.
			out.Bytes(appendCount(binary.AppendUvarint(nil, e.source.Functions[f].FrameSize+1), len(e.sites[f])))
			for r, s := range e.sites[f] {
				out.Distance(at, Place{f, r})
				out.Bytes(s.encodeAfter(previous))
				at, previous = Place{f, r}, s
			}
		}
	})
}

func (s site) encodeAfter(previous site) []byte {
	set := noRoots
	if s.set != nil {
		set = s.set.index
	}
	if s.id == previous.id && s.details.index == previous.details.index {
		return appendCount(nil, set<<1)
	}
	return binary.AppendVarint(appendCount(appendCount(nil, set<<1|1), s.details.index), int64(s.id-previous.id))
}

func (e *Encoding) encodeSet(s stackmap.Statepoint, runs []stackmap.Run) []byte {
	var slots, paired []stackmap.Location
	for _, pair := range s.Pairs {
		if pair.Base == pair.Derived && pair.Base.Kind == stackmap.Indirect && pair.Base.Size > 0 {
			slots = append(slots, pair.Base)
		} else {
			paired = append(paired, pair.Base, pair.Derived)
		}
	}
	spans := append(spansOf(slots), runs...)
	head := len(spans) << 1
	hasMore := len(paired)+len(s.Allocas) > 0
	if hasMore {
		head |= 1
	}
	out := appendCount(nil, head)
	for _, span := range spans {
		out = binary.AppendUvarint(appendLocation(out, span.First), span.Following)
		if e.repeats {
			out = appendCount(out, int(span.Count-1))
		}
		if span.Count > 1 {
			out = appendCount(out, int(span.Stride))
		}
	}
	if hasMore {
		out = appendLocations(appendLocations(out, paired), s.Allocas)
	}
	return out
}

// spansOf sorts slots, so that equal sets have equal spans.
func spansOf(slots []stackmap.Location) (spans []stackmap.Run) {
	slices.SortFunc(slots, func(a, b stackmap.Location) int {
		return cmp.Or(cmp.Compare(a.Register, b.Register), cmp.Compare(a.Size, b.Size), cmp.Compare(a.Value, b.Value))
	})
	for _, slot := range slices.Compact(slots) {
		if len(spans) > 0 {
			last := &spans[len(spans)-1]
			distance, size := slot.Value-last.First.Value, int64(slot.Size)
			if slot.Register == last.First.Register && slot.Size == last.First.Size && distance%size == 0 && distance/size <= 64 {
				last.Following |= 1 << (distance/size - 1)
				continue
			}
		}
		spans = append(spans, stackmap.Run{First: slot, Count: 1})
	}
	return spans
}

func appendCount(out []byte, count int) []byte { return binary.AppendUvarint(out, uint64(count)) }

func appendLocations(out []byte, locations []stackmap.Location) []byte {
	out = appendCount(out, len(locations))
	for _, l := range locations {
		out = appendLocation(out, l)
	}
	return out
}

func appendLocation(out []byte, l stackmap.Location) []byte {
	head := int(l.Register)<<registerShift | int(l.Kind-stackmap.Register)
	if l.Size == usualSize {
		out = appendCount(out, head)
	} else {
		out = appendCount(appendCount(out, head|sizedBit), int(l.Size))
	}
	return binary.AppendVarint(out, l.Value)
}
