package ir

import "math/bits"

// AddressAt returns an address plus so many bytes, computed before an instruction.
func (f *Func) AddressAt(before, start Value, offset int64) Value {
	if offset == 0 {
		return start
	}
	address := f.Emit(before, OpGEP, f.Type(start), start, f.Int(I64, offset))
	f.SetElemType(address, I8)
	return address
}

// LoadAt loads from an offset in memory whose start has the given alignment, or 0 if that is not known.
func (f *Func) LoadAt(before, start Value, offset int64, typ *Type, align uint64) Value {
	load := f.Emit(before, OpLoad, typ, f.AddressAt(before, start, offset))
	f.SetAlign(load, alignAt(offset, align))
	return load
}

// StoreAt is LoadAt for a store.
func (f *Func) StoreAt(before, start Value, offset int64, value Value, align uint64) Value {
	store := f.Emit(before, OpStore, Void, value, f.AddressAt(before, start, offset))
	f.SetAlign(store, alignAt(offset, align))
	return store
}

func alignAt(offset int64, align uint64) uint64 {
	return 1 << bits.TrailingZeros64(uint64(offset)|max(align, 1))
}

// AllocaCount returns how many elements an alloca has, or 0 if that is no constant.
func (f *Func) AllocaCount(alloca Value) int64 {
	if len(f.Args(alloca)) == 0 {
		return 1
	}
	count, _ := f.IntValue(f.Arg(alloca, 0))
	return count
}
