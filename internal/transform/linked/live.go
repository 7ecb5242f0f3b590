package linked

import (
	"cmp"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// The live word is stored just before a call, unless it is sure to hold that value already. On x86 a store
// of a byte is about half as long as one of a word, so there only the low byte is stored if the rest is sure to be right.

// Besides a value, what is known is one of these.
const (
	unreached = 0
	unknown   = -1
)

func meet[T ir.Value | int64](a, b T) T {
	if a == b || a == unreached || b == unreached {
		return cmp.Or(a, b)
	}
	return unknown
}

// A knowledge is what the live word is sure to hold.
type knowledge struct {
	whole ir.Value
	// high is one more than the bits above the low byte.
	high int64
}

var nothingKnown = knowledge{unknown, unknown}

func (k knowledge) meet(other knowledge) knowledge {
	return knowledge{meet(k.whole, other.whole), meet(k.high, other.high)}
}

// setLive returns what is known after the store, which it makes only if it is to write.
func (l *linker) setLive(live ir.Value, known knowledge, before ir.Value, writes bool) knowledge {
	if known.whole == live {
		return known
	}
	f, size, after := l.f, gc.WordSize(l.f.Module), knowledge{live, unknown}
	if mask, isMask := f.IntValue(live); isMask && l.head.isX86 {
		if after.high = int64(uint64(mask)>>8) + 1; writes && after.high == known.high {
			live = f.Int(ir.I8, int64(int8(mask)))
		}
	}
	if writes {
		f.StoreAt(before, l.memory, gc.LiveWord*size, live, uint64(size))
	}
	return after
}
