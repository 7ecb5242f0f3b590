package ir

import "github.com/rs4gc/rs4gc/internal/support/dense"

// A Use is one operand of an instruction.
type Use struct {
	User  Value
	Index int32
}

// Uses lists the uses of a function's parameters and instructions, as they were
// when Compute was called. Debug information is not a use.
type Uses struct{ groups dense.Groups[Value, Use] }

// Compute finds the uses of the values that wanted accepts, or of all if it is nil.
func (u *Uses) Compute(f *Func, wanted func(Value) bool) {
	u.groups.Reset()
	for v := range f.AllInstrs() {
		if f.Op(v) == OpDebugRecord {
			continue
		}
		for i, arg := range f.Args(v) {
			if f.Op(arg).IsLocal() && (wanted == nil || wanted(arg)) {
				u.groups.Add(arg, Use{v, int32(i)})
			}
		}
	}
	u.groups.Finish(f.NumValues())
}

// Of returns the uses of v in layout order.
func (u *Uses) Of(v Value) []Use { return u.groups.Of(v) }

// UseCounts returns how often each value is used. The slice lasts until the next call.
func (f *Func) UseCounts() []int32 {
	f.useCounts = dense.Zeroed(f.useCounts, f.NumValues())
	for v := range f.AllInstrs() {
		if f.Op(v) != OpDebugRecord {
			for _, arg := range f.Args(v) {
				f.useCounts[arg]++
			}
		}
	}
	return f.useCounts
}

// UsePoint returns the instruction at which a use reads its operand. A phi reads at the end of a predecessor.
func (f *Func) UsePoint(use Use) Value {
	if f.Op(use.User) == OpPhi {
		return f.Last(f.Targets(use.User)[use.Index])
	}
	return use.User
}
