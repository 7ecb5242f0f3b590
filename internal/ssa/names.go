package ssa

import (
	"bytes"
	"cmp"
	"hash/maphash"
	"strconv"
	"strings"

	"github.com/rs4gc/rs4gc/internal/dense"
)

// MaxNameLen is the length at which LLVM cuts the names of locals.
const MaxNameLen = 1024

// A nameRef is a range of nameTable.bytes; an empty one is no name.
// For a constant, start indexes its literal in Func.texts.
type nameRef struct {
	start  uint32
	len    uint16
	quoted bool // needs quotes when printed
}

// A nameTable is the one namespace of a function's values and blocks: an
// open-addressed hash table. An entry is never deleted. It just stops matching
// once its owner has another name.
type nameTable struct {
	bytes   []byte
	entries []nameEntry
	used    int
	// counter makes names unique. LLVM has one for the whole function.
	counter uint64
	seed    maphash.Seed
}

// A nameOwner is a value if positive, and a negated block otherwise.
type nameOwner int32

type nameEntry struct {
	hash  uint32
	owner nameOwner
}

func (t *nameTable) reset() {
	if t.entries == nil {
		t.seed = maphash.MakeSeed()
	}
	t.bytes, t.entries, t.used, t.counter = t.bytes[:0], dense.Zeroed(t.entries, 64), 0, 0
}

func (t *nameTable) text(ref nameRef) []byte {
	if ref.len == 0 {
		return nil
	}
	return t.bytes[ref.start : ref.start+uint32(ref.len)]
}

func (t *nameTable) grow() {
	old := append([]nameEntry(nil), t.entries...)
	t.entries = dense.Zeroed(t.entries, 4*len(old))
	mask := uint32(len(t.entries) - 1)
	for _, entry := range old {
		if entry.owner != 0 {
			i := entry.hash & mask
			for t.entries[i].owner != 0 {
				i = (i + 1) & mask
			}
			t.entries[i] = entry
		}
	}
}

func (f *Func) nameOf(owner nameOwner) *nameRef {
	if owner > 0 {
		return &f.values[owner].name
	}
	return &f.blocks[-owner].name
}

// findName returns the entry of whoever has the name, or else the free entry for it.
func (f *Func) findName(name []byte) (entry *nameEntry, hash uint32, isTaken bool) {
	t := &f.names
	hash = uint32(maphash.Bytes(t.seed, name))
	mask := uint32(len(t.entries) - 1)
	var abandoned *nameEntry
	for i := hash & mask; ; i = (i + 1) & mask {
		entry = &t.entries[i]
		switch {
		case entry.owner == 0:
			return cmp.Or(abandoned, entry), hash, false
		case entry.hash != hash:
		case f.nameOf(entry.owner).len == 0:
			abandoned = entry // reused, or a name that is freed again and again would fill its probe run
		case bytes.Equal(t.text(*f.nameOf(entry.owner)), name):
			return entry, hash, true
		}
	}
}

// claimName gives owner the name that the table's bytes hold from start on,
// with the counter appended if it is taken.
func (f *Func) claimName(owner nameOwner, start int) {
	t := &f.names
	*f.nameOf(owner) = nameRef{}
	if start == len(t.bytes) {
		return
	}
	if 2*t.used >= len(t.entries) {
		t.grow()
	}
	stem := min(len(t.bytes), start+MaxNameLen)
	t.bytes = t.bytes[:stem]
	for {
		name := t.bytes[start:]
		if len(name) > MaxNameLen {
			stem -= len(name) - MaxNameLen
		} else if entry, hash, isTaken := f.findName(name); !isTaken {
			*entry = nameEntry{hash, owner}
			*f.nameOf(owner) = nameRef{uint32(start), uint16(len(name)), needsQuotes(name)}
			t.used++
			return
		}
		t.counter++
		t.bytes = strconv.AppendUint(t.bytes[:stem], t.counter, 10)
	}
}

func (f *Func) nameAfter(owner nameOwner, stem nameRef, suffix string) {
	t := &f.names
	t.bytes = dense.Reserve(t.bytes, int(stem.len)+len(suffix)+20)
	start := len(t.bytes)
	t.bytes = append(append(t.bytes, t.text(stem)...), suffix...)
	f.claimName(owner, start)
}

// Lookup returns the value or the block that has this name, or zeros.
func (f *Func) Lookup(name string) (Value, Block) {
	t := &f.names
	t.bytes = dense.Reserve(t.bytes, len(name))
	entry, _, isTaken := f.findName(append(t.bytes[len(t.bytes):], name...))
	if !isTaken {
		return 0, 0
	}
	return Value(max(entry.owner, 0)), Block(max(-entry.owner, 0))
}

// HasName reports whether v has a name, not a number.
func (f *Func) HasName(v Value) bool { return f.values[v].name.len != 0 }

// Name returns the name of v, or "".
func (f *Func) Name(v Value) string { return string(f.names.text(f.values[v].name)) }

// BlockHasName reports whether b has a name, not a number.
func (f *Func) BlockHasName(b Block) bool { return f.blocks[b].name.len != 0 }

// BlockName returns the name of b, or "".
func (f *Func) BlockName(b Block) string { return string(f.names.text(f.blocks[b].name)) }

// SetName names v, appending a number if the name is taken. "" makes v unnamed.
func (f *Func) SetName(v Value, name string) { f.nameAfter(nameOwner(v), nameRef{}, name) }

// SetBlockName is SetName for a block.
func (f *Func) SetBlockName(b Block, name string) { f.nameAfter(nameOwner(-b), nameRef{}, name) }

// NameAfter names v by appending suffix to the name of like, or else fallback if like has none.
func (f *Func) NameAfter(v, like Value, suffix, fallback string) {
	if !f.HasName(like) {
		suffix = fallback
	}
	if suffix != "" {
		f.nameAfter(nameOwner(v), f.values[like].name, suffix)
	}
}

// NameLike gives v the name of like, if that has one, with a number appended.
func (f *Func) NameLike(v, like Value) { f.nameAfter(nameOwner(v), f.values[like].name, "") }

// NameBlockAfter names b by appending suffix to the name of like, which may be empty.
func (f *Func) NameBlockAfter(b, like Block, suffix string) {
	f.nameAfter(nameOwner(-b), f.blocks[like].name, suffix)
}

// TakeName moves the name of from to v.
func (f *Func) TakeName(v, from Value) {
	name := f.values[from].name
	f.values[from].name = nameRef{}
	f.nameAfter(nameOwner(v), name, "")
}

// AppendName appends the name of v, quoted if need be and without a sigil.
func (f *Func) AppendName(dst []byte, v Value) []byte {
	return f.names.appendName(dst, f.values[v].name)
}

// AppendBlockName is AppendName for a block.
func (f *Func) AppendBlockName(dst []byte, b Block) []byte {
	return f.names.appendName(dst, f.blocks[b].name)
}

func (t *nameTable) appendName(dst []byte, ref nameRef) []byte {
	if ref.quoted {
		return AppendQuoted(dst, string(t.text(ref)))
	}
	return append(dst, t.text(ref)...)
}

// Describe returns v as a message should name it: as the source spells it, if it is there.
func (f *Func) Describe(v Value) string {
	switch op := f.Op(v); {
	case op.IsConstant() || op == OpAsm:
		return f.Literal(v)
	case f.HasName(v):
		return string(f.AppendName([]byte("%"), v))
	case op == OpParam:
		for i, param := range f.Params {
			if param == v && i < len(f.Global.ParamNames) && f.Global.ParamNames[i] != "" {
				return f.Global.ParamNames[i]
			}
		}
		return "an unnamed parameter"
	}
	text := f.Module.Source[min(int(f.values[v].pos), len(f.Module.Source)):]
	if end := strings.IndexAny(text, " \t="); end > 1 && text[0] == '%' {
		return text[:end]
	}
	return "an unnamed " + f.Op(v).String()
}

// DescribeBlock returns b as a message should name it.
func (f *Func) DescribeBlock(b Block) string {
	if f.BlockHasName(b) {
		return string(f.AppendBlockName([]byte("%"), b))
	}
	text := f.Module.Source[min(int(f.blocks[b].pos), len(f.Module.Source)):]
	if digits := len(text) - len(strings.TrimLeft(text, "0123456789")); digits > 0 {
		return "%" + text[:digits]
	}
	return "an unnamed block"
}
