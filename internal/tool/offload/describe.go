package offload

// From the terms of a table to the entries of a Call, and the checks on them.

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const capturedName = ".capture_expr."

func (a *analysis) describe(t *table) *Call {
	call := &Call{Location: a.identLocation(t.ident), TripCount: t.tripCount.quantity(), Warnings: t.warnings}
	if t.rows == nil {
		return call
	}
	call.Entries = make([]Entry, len(t.rows))
	for i := range t.rows {
		call.Entries[i] = a.entry(&t.rows[i])
	}
	for i := range t.rows {
		a.checkObject(call, t, i)
		a.checkParent(call, t, i)
	}
	return call
}

func (a *analysis) entry(w *row) Entry {
	base, pointer := w.slots[bases], w.slots[pointers]
	e := Entry{Base: base.String(), Size: w.slots[sizes].quantity()}
	mapType, known := w.mapType()
	if known {
		e.Type = &mapType
	}
	if text, ok := a.constants.text(w.slots[names]); ok {
		e.Name, e.Location = parseMapName(text)
	}
	if mapper := w.slots[mappers]; mapper != nil && mapper.global != nil {
		e.Mapper = mapper.global.Name
	}
	if base != nil && pointer != nil && !e.has(mapNonContig) {
		if distance := a.terms.plus(pointer, -1, base); distance != nil && !distance.hasPointer() {
			e.Offset = distance.quantity()
		}
	}
	for _, dim := range w.dims {
		e.Dims = append(e.Dims, Dim{dim[0].quantity(), dim[1].quantity(), dim[2].quantity()})
	}
	if e.Name == capturedName {
		e.Captured = w.contents.String()
		if e.has(mapLiteral) {
			e.Captured = e.Base
		}
		e.Captured = cmp.Or(e.Captured, unknownText)
	}
	return e
}

// cutPosition takes the line and the column off ";first;second;line;column;;".
func cutPosition(text string) (fields string, at *Location) {
	parts := strings.Split(strings.TrimSuffix(strings.TrimPrefix(text, ";"), ";;"), ";")
	if len(parts) < 4 {
		return text, nil
	}
	last := len(parts) - 1
	line, lineErr := strconv.Atoi(parts[last-1])
	column, columnErr := strconv.Atoi(parts[last])
	if lineErr == nil && columnErr == nil && line > 0 {
		at = &Location{Line: line, Column: column}
	}
	return strings.Join(parts[:last-1], ";"), at
}

// parseMapName reads ";expression;file;line;column;;".
func parseMapName(text string) (name string, at *Location) {
	name, at = cutPosition(text)
	if end := strings.LastIndexByte(name, ';'); end >= 0 && name != text {
		if at != nil {
			at.File = name[end+1:]
		}
		name = name[:end]
	}
	return name, at
}

// identLocation reads ";file;function;line;column;;" from an ident_t: four i32 and that string.
func (a *analysis) identLocation(ident *term) *Location {
	if ident == nil || !isConstantData(ident) {
		return nil
	}
	text, _ := a.constants.text(a.constants.at(ident.global, 16, int64(ident.bits/8)))
	fields, at := cutPosition(text)
	if at != nil {
		at.File = fields[:strings.LastIndexByte(fields, ';')]
	}
	return at
}

func (c *Call) warnAbout(index int, format string, args ...any) {
	subject := "entry " + strconv.Itoa(index)
	if name := c.Entries[index].Name; name != "" {
		subject += " (" + name + ")"
	}
	c.Warnings = append(c.Warnings, subject+" "+fmt.Sprintf(format, args...))
}

func isSane(n int64) bool { return -maxExtent < n && n < maxExtent }

// checkObject warns of a constant section that does not fit in the object that it starts from.
func (a *analysis) checkObject(call *Call, t *table, index int) {
	e, w := &call.Entries[index], &t.rows[index]
	if e.Type == nil || e.has(mapLiteral|mapAttach) {
		return
	}
	if e.has(mapNonContig) {
		if base := w.slots[bases]; base != nil && base.size > 0 && !e.has(mapPtrAndObj) {
			if reach := e.leastReach(); reach > base.size {
				call.warnAbout(index, "lies outside its base object: it reaches at least byte %d of %s, which has %d bytes; check the section's bounds",
					reach-1, objectName(base), base.size)
			}
		}
		return
	}
	size := e.Size.Value
	if size < 0 {
		call.warnAbout(index, "has the negative size %d; check the section's bounds", size)
	}
	if w.slots[pointers] == nil || size <= 0 {
		return
	}
	if root, start := a.terms.split(w.slots[pointers]); root.size > 0 && (start < 0 || start > root.size-size) {
		call.warnAbout(index, "lies outside its base object: it maps %d bytes at offset %d of %s, which has %d bytes; check the section's bounds",
			size, start, objectName(root), root.size)
	}
}

func objectName(root *term) string { return strings.TrimPrefix(root.String(), "&") }

// leastReach returns a lower bound on the end of a non-contiguous section, or 0. The
// descriptor lacks the lengths of rows, so only the innermost offset can be counted.
func (e *Entry) leastReach() int64 {
	const limit = 1 << 28 // keeps the sum from overflowing
	if len(e.Dims) < 2 {
		return 0
	}
	var reach int64
	for _, dim := range e.Dims {
		if dim.Count.Value < 1 || dim.Count.Value > limit || dim.Stride.Value < 1 || dim.Stride.Value > limit {
			return 0
		}
		reach += (dim.Count.Value - 1) * dim.Stride.Value
	}
	first := e.Dims[len(e.Dims)-2].Offset.Value
	return reach + (min(max(first, 0), limit)+1)*e.Dims[len(e.Dims)-1].Stride.Value
}

// checkParent warns of a member that does not fit in its parent entry.
func (a *analysis) checkParent(call *Call, t *table, index int) {
	e := &call.Entries[index]
	parent, isMember := e.parent()
	if !isMember {
		return
	}
	if parent >= len(t.rows) || parent == index {
		call.warnAbout(index, "names entry %d as its parent, which is no other entry of the table", parent)
		return
	}
	begin, size := t.rows[index].slots[pointers], e.Size
	if e.has(mapPtrAndObj) { // the member is the pointer, and what it points to lies elsewhere
		begin, size = t.rows[index].slots[bases], Quantity{IsConstant: true, Value: 1}
	}
	outer, room := t.rows[parent].slots[pointers], call.Entries[parent].Size
	if begin == nil || outer == nil || e.has(mapAttach|mapNonContig) || call.Entries[parent].has(mapNonContig) {
		return
	}
	start, known := a.terms.plus(begin, -1, outer).value()
	if !known || size.Value <= 0 || !room.IsConstant || !isSane(room.Value) || !isSane(size.Value) {
		return
	}
	switch fits := start >= 0 && start <= room.Value-size.Value; {
	case fits:
		e.insideParent = !e.has(mapPtrAndObj)
	case e.has(mapPtrAndObj):
		call.warnAbout(index, "lies outside its parent: its pointer is at offset %d of entry %d, which has %d bytes", start, parent, room.Value)
	default:
		call.warnAbout(index, "lies outside its parent: it maps %d bytes at offset %d of entry %d, which has %d bytes; map the whole struct",
			size.Value, start, parent, room.Value)
	}
}

// record adds what one run found. A task that is created in several places,
// as after inlining, keeps as constants only what all of them agree on.
func (s *site) record(found *Call) {
	c := s.call
	if c == nil {
		s.call = found
		return
	}
	for _, warning := range found.Warnings {
		if !slices.Contains(c.Warnings, warning) {
			c.Warnings = append(c.Warnings, warning)
		}
	}
	c.TripCount = c.TripCount.or(found.TripCount)
	if c.Entries == nil || found.Entries == nil {
		c.Entries = nil
		return
	}
	if !slices.EqualFunc(c.Entries, found.Entries, sameShape) {
		c.Entries, c.Warnings = nil, append(c.Warnings, "cannot recover the table: the places that create this task give it different entries")
		return
	}
	for i, other := range found.Entries {
		e := &c.Entries[i]
		e.Base, e.Captured = either(e.Base, other.Base), either(e.Captured, other.Captured)
		e.Offset, e.Size = e.Offset.or(other.Offset), e.Size.or(other.Size)
		e.insideParent = e.insideParent && other.insideParent
		for j, dim := range other.Dims {
			e.Dims[j] = Dim{e.Dims[j].Offset.or(dim.Offset), e.Dims[j].Count.or(dim.Count), e.Dims[j].Stride.or(dim.Stride)}
		}
	}
}

func sameShape(a, b Entry) bool {
	return a.Name == b.Name && a.Mapper == b.Mapper && len(a.Dims) == len(b.Dims) &&
		(a.Type == b.Type || a.Type != nil && b.Type != nil && *a.Type == *b.Type)
}

func (q Quantity) or(other Quantity) Quantity {
	if q == other {
		return q
	}
	return Quantity{Expression: either(q.String(), other.String())}
}

// either lists alternatives. If one is unknown, so is the whole.
func either(a, b string) string {
	const separator, most = " or ", 4
	switch known := strings.Split(a, separator); {
	case a == "" || b == "":
		return ""
	case slices.Contains(known, b) || len(known) > most:
		return a
	case len(known) == most:
		b = "..."
	}
	return a + separator + b
}

func (q Quantity) String() string {
	if q.IsConstant {
		return strconv.FormatInt(q.Value, 10)
	}
	return q.Expression
}

// A total is the bytes that a call maps in one direction.
type total struct {
	constant int64
	// others has the sizes that come on top.
	others []string
}

// total adds up the entries with the flag TO or FROM. The call that begins a
// region moves nothing from the device, and the one that ends it nothing to it.
func (c *Call) total(direction MapType) total {
	var t total
	if c.kind == dataBegin && direction == mapFrom || c.kind == dataEnd && direction == mapTo {
		return t
	}
	for i := range c.Entries {
		e := &c.Entries[i]
		parent, _ := e.parent()
		switch size, known := e.bytes(); {
		case e.Type == nil:
			t.others = append(t.others, unknownText)
		case !e.has(direction) || e.has(mapLiteral|mapAttach) || e.insideParent && c.Entries[parent].has(direction):
		case known && isSane(t.constant+size):
			t.constant += size
		case e.has(mapNonContig) || e.Size.Expression == "":
			t.others = append(t.others, unknownText)
		case strings.ContainsAny(e.Size.Expression, "?<>=|&^") || strings.Contains(e.Size.Expression, " or "):
			t.others = append(t.others, "("+e.Size.Expression+")")
		default:
			t.others = append(t.others, e.Size.Expression)
		}
	}
	return t
}

// bytes returns how many bytes the entry covers, if that is a constant.
func (e *Entry) bytes() (int64, bool) {
	if !e.has(mapNonContig) {
		return e.Size.Value, e.Size.IsConstant && e.Size.Value >= 0 && isSane(e.Size.Value)
	}
	if len(e.Dims) == 0 {
		return 0, false
	}
	element := e.Dims[len(e.Dims)-1].Stride
	size := element.Value
	for _, dim := range e.Dims {
		count := dim.Count.Value
		if !dim.Count.IsConstant || count < 0 || size < 0 || count > 0 && size > maxExtent/count {
			return 0, false
		}
		size *= count
	}
	return size, element.IsConstant
}
