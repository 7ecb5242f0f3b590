package gc

import (
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// A CallSite shows a plain call and a statepoint alike, as the call that runs.
type CallSite struct {
	Target ir.Value
	// Callee is nil unless the target names a function.
	Callee *ir.Global
	Args   []ir.Value
	// First is the operand that is the first of Args.
	First int

	f    *ir.Func
	call ir.Value
}

// CallSiteOf takes apart a call, invoke or callbr.
func CallSiteOf(f *ir.Func, call ir.Value) CallSite {
	c := CallSite{Target: f.Callee(call), Args: f.CallArgs(call), f: f, call: call}
	c.Callee = FunctionAt(f, c.Target)
	if c.Callee != nil && c.Callee.Intrinsic == ir.GCStatepoint {
		count, _ := f.IntValue(c.Args[ir.StatepointArgCount])
		c.Target, c.Args, c.First = c.Args[ir.StatepointTarget], c.Args[ir.StatepointFirstArg:][:count], ir.StatepointFirstArg
		c.Callee = FunctionAt(f, c.Target)
	}
	return c
}

// Attrs returns the attributes that the call and its callee give an argument.
func (c *CallSite) Attrs(argument int) *ir.Attrs {
	attrs := c.f.Call(c.call).Param(c.First + argument)
	if c.Callee == nil {
		return attrs
	}
	return c.f.Module.Attrs.Union(c.Callee.Param(argument), attrs)
}

// Signature returns the function type with which the target is called, or nil if a statepoint does not state it.
func (c *CallSite) Signature() *ir.Type {
	if c.First == 0 {
		return c.f.Call(c.call).Signature
	}
	stated, isStated := c.f.Call(c.call).Param(ir.StatepointTarget).Find("elementtype")
	switch {
	case c.Callee != nil:
		return c.Callee.ValueType
	case !isStated:
		return nil
	}
	return c.f.Module.Types.Spelled(stated.Value())
}

// IsDeclared reports whether the callee is code outside the module that has one of these names.
func (c *CallSite) IsDeclared(names ...string) bool {
	return c.Callee != nil && !c.Callee.IsDefinedFunction() && slices.Contains(names, c.Callee.Name)
}

// CopiesMemory reports whether the call is a memcpy or a memmove under any of their names.
func (c *CallSite) CopiesMemory() bool {
	return c.Callee != nil && c.Callee.Intrinsic == ir.Memcpy ||
		len(c.Args) > 2 && c.IsDeclared("memcpy", "memmove", "mempcpy", "__memcpy_chk", "__memmove_chk", "__mempcpy_chk")
}

// IsLibrary reports whether a function, which may be nil, is one of the C library's.
func (l *Leaves) IsLibrary(g *ir.Global) bool { return l.library[g] }

// SwitchesCoroutine reports whether a call is an intrinsic that suspends a coroutine or runs one.
// Other code runs meanwhile and may collect, but the call cannot be wrapped in a statepoint.
func SwitchesCoroutine(f *ir.Func, call ir.Value) bool {
	if f.Intrinsic(call) != ir.OtherIntrinsic {
		return false
	}
	name, isOfCoroutine := strings.CutPrefix(f.CalledFunction(call).Name, "llvm.coro.")
	isSwitch := name == "resume" || name == "destroy" || strings.HasPrefix(name, "suspend") || strings.HasPrefix(name, "await.suspend")
	return isOfCoroutine && isSwitch && !f.CallHas(call, ir.GCLeaf)
}

// SuspendsCoroutine reports whether a call marks a place where its own function will be split.
func SuspendsCoroutine(f *ir.Func, call ir.Value) bool {
	return SwitchesCoroutine(f, call) && strings.HasPrefix(f.CalledFunction(call).Name, "llvm.coro.suspend")
}

// NumberAnnotation is the string with which llvm.annotation declares that an address is only a number.
const NumberAnnotation = "rs4gc.number"

// DeclaresNumber reports whether v is such an annotation. Unlike metadata, it survives the optimizer.
func DeclaresNumber(f *ir.Func, v ir.Value) bool {
	if f.Intrinsic(v) != ir.OtherIntrinsic || !strings.HasPrefix(f.CalledFunction(v).Name, "llvm.annotation.") || len(f.CallArgs(v)) < 2 {
		return false
	}
	g := f.GlobalOf(f.ChainRoot(f.Arg(v, 1)))
	return g != nil && strings.Contains(g.Text, `c"`+NumberAnnotation+`\00"`)
}
