package ir

import (
	"math/bits"
	"strings"

	"github.com/rs4gc/rs4gc/internal/support/dense"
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

func (f *Func) nameAfter(owner nameOwner, stem nameRef, suffix string) {
	t := &f.names
	t.bytes = dense.Reserve(t.bytes, int(stem.len)+len(suffix)+20)
	start := len(t.bytes)
	t.bytes = append(append(t.bytes, t.text(stem)...), suffix...)
	f.claimName(owner, start, stem.len > 0 && !stem.quoted && hasOnlyNameBytes(suffix))
}

// Lookup returns the value or the block that has this name, or zeros.
func (f *Func) Lookup(name string) (Value, Block) {
	v, b, _ := f.Search(name)
	return v, b
}

// A Vacancy is the place for a name that nothing has. It is good until anything is named.
type Vacancy struct{ entry, hash uint32 }

// Search is Lookup, and also returns the place for the name if it is free.
func (f *Func) Search(name string) (Value, Block, Vacancy) {
	owner, vacancy := f.findName(name)
	return Value(max(owner, 0)), Block(max(-owner, 0)), vacancy
}

// Occupy gives the name that Search found free to an unnamed value or, if that is 0, to a block.
// With isPlain the caller vouches that the name needs no quotes.
func (f *Func) Occupy(vacancy Vacancy, v Value, b Block, name string, isPlain bool) {
	t, owner := &f.names, nameOwner(v)-nameOwner(b)
	*f.nameOf(owner) = nameRef{uint32(len(t.bytes)), uint16(len(name)), !isPlain && needsQuotes(name)}
	t.bytes = append(dense.Reserve(t.bytes, len(name)), name...)
	t.enter(vacancy, owner, name)
}

// ExpectNames makes room for n names in a function that has none yet.
func (f *Func) ExpectNames(n int) {
	f.names.entries = dense.Zeroed(f.names.entries, max(len(f.names.entries), 2<<bits.Len(uint(n))))
}

// HasName reports whether v has a name, not a number.
func (f *Func) HasName(v Value) bool { return f.values[v].name.len != 0 }

// Name returns the name of v, or "".
func (f *Func) Name(v Value) string { return strings.Clone(f.names.text(f.values[v].name)) }

// BlockHasName reports whether b has a name, not a number.
func (f *Func) BlockHasName(b Block) bool { return f.blocks[b].name.len != 0 }

// BlockName returns the name of b, or "".
func (f *Func) BlockName(b Block) string { return strings.Clone(f.names.text(f.blocks[b].name)) }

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
		return AppendQuoted(dst, t.text(ref))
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
