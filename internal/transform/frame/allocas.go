package frame

import "github.com/rs4gc/rs4gc/internal/ir"

// keepAllocasStatic moves the entry block's allocas above the memsets and copies that ready the objects.
// Where llc knows of no C library it expands those into loops, and an alloca after one would become dynamic.
func (fr *Frame) keepAllocasStatic() {
	if len(fr.Objects) == 0 {
		return
	}
	f := fr.f
	var firstIntrinsic ir.Value
	var late []ir.Value
	for v := range f.Instrs(f.Entry()) {
		switch {
		case firstIntrinsic == 0 && f.Op(v) == ir.OpCall && f.Intrinsic(v) != ir.NotIntrinsic:
			firstIntrinsic = v
		case firstIntrinsic != 0 && f.Op(v) == ir.OpAlloca && f.AllocaCount(v) > 0 && f.Flags(v)&ir.InAlloca == 0:
			late = append(late, v)
		}
	}
	for _, alloca := range late {
		f.Unlink(alloca)
		f.InsertBefore(alloca, firstIntrinsic)
	}
}
