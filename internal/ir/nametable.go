package ir

import (
	"hash/maphash"
	"strconv"
	"unsafe"

	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A nameTable is the one namespace of a function's values and blocks: an
// open-addressed hash table. An entry is never deleted. It just stops matching
// once its owner has another name.
//
// Most names in a rewritten function are a word and the counter, as in
// x.relocated7. In a large function, hashing those is the costliest step of the
// rewrite. So they are listed by their number, which no two of them share.
type nameTable struct {
	bytes   []byte
	entries []nameEntry
	spare   []nameEntry // for growing
	used    int
	seed    maphash.Seed
	// counted has the owner of the name that each value of the counter went into, if it is not in entries.
	// The counter makes names unique; as in LLVM there is one for the whole function.
	counted []nameOwner
	// beforeNumber marks the bytes that a final number follows in some name in entries.
	beforeNumber [256]bool
}

// A nameOwner is a value if positive, and a negated block if negative.
type nameOwner int32

type nameEntry struct {
	hash  uint32
	owner nameOwner
}

func (t *nameTable) reset() {
	if t.entries == nil {
		t.seed = maphash.MakeSeed()
	}
	t.bytes, t.entries, t.used, t.counted = t.bytes[:0], dense.Zeroed(t.entries, 64), 0, append(t.counted[:0], 0)
	clear(t.beforeNumber[:])
}

// text returns a view of a name, which lasts until the table is reset.
func (t *nameTable) text(ref nameRef) string {
	if ref.len == 0 {
		return ""
	}
	return view(t.bytes[ref.start : ref.start+uint32(ref.len)])
}

// view spares a copy of bytes that do not change while the string is in use.
func view(bytes []byte) string { return unsafe.String(unsafe.SliceData(bytes), len(bytes)) }

func (t *nameTable) grow() {
	old := append(t.spare[:0], t.entries...)
	t.spare, t.entries = old, dense.Zeroed(t.entries, 2*len(old))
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

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// numberStart returns where the digits at the end of name start.
func numberStart(name string) int {
	start := len(name)
	for start > 0 && isDigit(name[start-1]) {
		start--
	}
	return start
}

func (t *nameTable) hash(name string) uint32 { return uint32(maphash.String(t.seed, name)) }

// findName returns whoever has the name, or else 0 and a place for it.
func (f *Func) findName(name string) (nameOwner, Vacancy) {
	t := &f.names
	hash, mask := t.hash(name), uint32(len(t.entries)-1)
	stale := -1 // an entry to reuse, or a name that is freed again and again would fill its probe run
	for i := hash & mask; ; i = (i + 1) & mask {
		switch entry := t.entries[i]; {
		case entry.owner == 0:
			if stale >= 0 {
				i = uint32(stale)
			}
			return f.findCounted(name), Vacancy{i, hash}
		case entry.hash != hash:
		case t.text(*f.nameOf(entry.owner)) == name && name != "":
			return entry.owner, Vacancy{}
		case t.hash(t.text(*f.nameOf(entry.owner))) != hash:
			stale = int(i)
		}
	}
}

func (f *Func) findCounted(name string) nameOwner {
	t, number := &f.names, 0
	if len(t.counted) == 1 {
		return 0
	}
	for _, digit := range []byte(name[numberStart(name):]) {
		number = number*10 + int(digit-'0')
		if number >= len(t.counted) {
			return 0
		}
	}
	if owner := t.counted[number]; owner != 0 && t.text(*f.nameOf(owner)) == name {
		return owner
	}
	return 0
}

// claimName gives owner the name that the table's bytes hold from start on,
// with the counter appended if it is taken. isPlain says that it is known to need no quotes.
func (f *Func) claimName(owner nameOwner, start int, isPlain bool) {
	t := &f.names
	*f.nameOf(owner) = nameRef{}
	if start == len(t.bytes) {
		return
	}
	stem := min(len(t.bytes), start+MaxNameLen)
	t.bytes = t.bytes[:stem]
	for !f.enterName(owner, view(t.bytes[start:])) {
		counter := len(t.counted)
		t.counted = append(dense.Reserve(t.counted, 1), 0)
		t.bytes = strconv.AppendInt(t.bytes[:stem], int64(counter), 10)
		if len(t.bytes)-start > MaxNameLen {
			stem -= len(t.bytes) - start - MaxNameLen
		} else if last := t.bytes[stem-1]; !isDigit(last) && !t.beforeNumber[last] {
			t.counted[counter] = owner
			break
		}
	}
	name := view(t.bytes[start:])
	*f.nameOf(owner) = nameRef{uint32(start), uint16(len(name)), !isPlain && needsQuotes(name)}
}

// enterName puts a name in the hash table, unless it is taken or too long.
func (f *Func) enterName(owner nameOwner, name string) bool {
	holder, vacancy := f.findName(name)
	if holder != 0 || len(name) > MaxNameLen {
		return false
	}
	f.names.enter(vacancy, owner, name)
	return true
}

func (t *nameTable) enter(vacancy Vacancy, owner nameOwner, name string) {
	t.entries[vacancy.entry] = nameEntry{vacancy.hash, owner}
	if start := numberStart(name); start > 0 && start < len(name) {
		t.beforeNumber[name[start-1]] = true
	}
	t.used++
	if 3*t.used >= 2*len(t.entries) {
		t.grow()
	}
}
