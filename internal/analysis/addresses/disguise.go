package addresses

import (
	"cmp"
	"math/bits"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
)

// A disguise says what a value that is no GC pointer may hold of an object's address.
// Each form is a possibility, so merging two disguises takes their union.
type disguise struct {
	// bits are those of the value that change when the object moves.
	bits  uint64
	forms form
	// dropped counts the low bits of the address that shifts and masks have removed.
	dropped uint8
	// largestTag has the low bits that no move changes.
	largestTag uint8
	// highTag is what constants have set from addressBits up, if the collector does not expect that.
	highTag uint32
	// offset is the constant distance from the start of the object, unless the form is displaced.
	offset int32
	// conversion took the address out of the collector's sight, and safepoint has made it stale, if one has.
	conversion, safepoint ir.Value
}

type form uint32

const (
	// absolute: the address plus or minus something that does not move, perhaps shifted or masked, with its top bit.
	// A view that lacks it points to side data.
	absolute form = 1 << iota
	// relative: less an unknown, as when it is compressed against the start of the heap.
	relative
	// negated: subtracted from something, so that adding an address gives a difference.
	negated
	// view: a native pointer into the object, or to its card or other side data.
	view
	// misalignment: a few low bits, which locate nothing alone.
	misalignment
	// hashed: scrambled. It keeps its value when the object moves.
	hashed
	// xored: with another address. xoredHigh: and then cut to its high bits, which are zero if the two share a region.
	xored
	xoredHigh
	// ageTest: the answer to whether the object lies on one side of a boundary, or what is computed from that.
	ageTest
	// cutByVariable: masked or shifted right by a variable, which may leave only the number of a region.
	cutByVariable
	// bounded: that variable, or the one that it is relative to, says where a space lies, so any constant may be a boundary.
	bounded
	// difference, xorOfTwo: of the addresses of two objects. supposed: they are two only if the module hands over no interior pointer.
	difference
	xorOfTwo
	supposed

	// displaced: not, or not provably, the start of the object.
	displaced
	// untraced: it has passed where the search for bases does not follow.
	untraced
	// ambiguous: it may locate something other than a part of the object, such as a card, or a lock that must stay the same.
	ambiguous
	// rounded: its offset in the object depends on where the object lies, so it must never be computed again.
	rounded
	// assumed: no conversion made it, so nothing says that it is the start of an object.
	assumed
	// born: it is the address of a value that has been a GC pointer all along, and not one made from an integer.
	born
	// marked: an or, a xor or a sum has set bits that the collector does not expect, and nothing has cleared them.
	marked
	// lowTag: the same, of the bits that alignment leaves free.
	lowTag

	distance = difference | xorOfTwo
	history  = displaced | untraced | ambiguous | rounded | assumed | born | marked | lowTag
)

const (
	// Some runtimes align objects to two words, and have one bit of tag more.
	widestTagMask = 15
	// Bits from addressBits up are free for tags too, as in a NaN box.
	addressBits = 47
	// A constant of this size is a tag in the high bits, not an offset.
	largestObject = provenance.LargestObject
	// No heap starts in the first megabytes.
	lowestHeap = 1 << 21
	// A mask below this gives a misalignment, and a factor below it is a stride.
	pageSize = 4096
	// Shifted right by so much, an address names a card. A hash drops only the bits that alignment makes zero.
	cardBits = 7
	// Shifted by so much, it names a page or a region.
	pageBits = 12
)

func (d disguise) has(forms form) bool { return d.forms&forms != 0 }

// moves reports whether a collection makes the value out of date.
func (d disguise) moves() bool {
	return d.bits != 0 || d.has(view|misalignment|xored|xoredHigh|ageTest|distance)
}

// lacks reports whether the address has lost all its bits below the given one.
func (d disguise) lacks(bit int) bool { return int(d.dropped)+bits.Len8(d.largestTag) >= bit }

func (d disguise) isCoarse() bool { return d.bits != 0 && d.lacks(pageBits) }

func (d disguise) isTag(n int64) bool { return -int64(d.largestTag) <= n && n <= int64(d.largestTag) }

func (d disguise) isTagged() bool { return d.isTag(int64(d.offset)) }

func (d disguise) isInterior() bool { return d.has(displaced) || !d.isTagged() }

func (d disguise) with(forms form) disguise {
	d.forms |= forms
	return d
}

func (d disguise) without(forms form) disguise {
	d.forms &^= forms
	return d
}

// settled drops what means nothing once no bits of the address are left.
func (d disguise) settled() disguise {
	if !d.moves() {
		return disguise{forms: d.forms & hashed}
	}
	if d.has(displaced) {
		d.offset = 0
	}
	return d
}

func (d disguise) join(other disguise) disguise {
	switch {
	case !d.moves():
		return other.with(d.forms)
	case !other.moves():
		return d.with(other.forms)
	case d.offset == other.offset:
	case d.isTagged() && other.isTagged():
		d.offset = max(d.offset, -d.offset, other.offset, -other.offset)
	default:
		d.forms |= displaced
	}
	if d.safepoint == 0 && other.safepoint != 0 {
		d.conversion = other.conversion
	}
	d.dropped, d.largestTag, d.highTag = max(d.dropped, other.dropped), max(d.largestTag, other.largestTag), d.highTag|other.highTag
	d.bits, d.forms, d.safepoint = d.bits|other.bits, d.forms|other.forms, cmp.Or(d.safepoint, other.safepoint)
	return d.settled()
}

func (d disguise) plus(n int64) disguise {
	const farthest = 1 << 30
	switch {
	case d.isTag(n) && n < 0 && int64(d.offset)+n <= 0:
		d.forms &^= lowTag
	case d.isTag(n) && n > 0 && d.offset == 0:
		d.forms |= lowTag
	}
	switch sum := int64(d.offset) + n; {
	case n <= -largestObject || n >= largestObject:
	case -farthest < sum && sum < farthest:
		d.offset = int32(sum)
	default:
		d.forms |= displaced
	}
	return d
}

// keeping drops the bits outside a mask. Without its top bit, no later step makes the address whole.
func (d disguise) keeping(mask uint64) disguise {
	if bits.Len64(d.bits&mask) < min(bits.Len64(d.bits), addressBits) {
		d.forms &^= absolute
	}
	kept := d.bits & mask
	d = d.dropping(kept&-kept - 1)
	d.bits = kept
	return d
}

// dropping counts the loss of some low bits. At the start of an object, the first of them is taken for one more bit of tag.
func (d disguise) dropping(low uint64) disguise {
	count := bits.OnesCount64(d.bits & low)
	if count > 1 || d.dropped > 0 || d.has(displaced) || !d.isTagged() {
		d.dropped = uint8(min(int(d.dropped)+count, 64))
	}
	return d
}

// shifted moves the address left by n bits, or right if n is negative.
func (d disguise) shifted(n int) disguise {
	d.forms, d.highTag = d.forms&^(marked|lowTag), 0
	if n < 0 {
		d = d.dropping(1<<-n - 1)
		d.bits, d.offset = d.bits>>-n, d.offset/(1<<min(-n, 30))
		return d
	}
	d = d.keeping(^uint64(0) >> n)
	d.bits <<= n
	if !d.isTagged() || bits.Len64(d.bits) <= addressBits { // a tag that is shifted past the address stays a tag
		offset := int64(d.offset)
		d.offset = 0
		d = d.plus(offset << min(n, 16))
	}
	return d
}
