package ir

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir/facts"
)

// hostLayout is what all the 64-bit targets with statepoints add to LLVM's default layout.
const hostLayout = "i64:64-i128:128"

// SetTarget gives the module a triple and a data layout, of which either may be "".
//
// opt believes the layout that is stated, and else takes the target's. But llc aligns every
// type as the target does, whatever the module says, and with no triple the target is its
// host. Stated pointers and address spaces are kept, for those who extend a back end.
func (m *Module) SetTarget(triple, layoutText string) error {
	implied := facts.ParseTarget(triple).Layout()
	opt, err := ParseDataLayout(cmp.Or(layoutText, implied))
	if err != nil {
		return err
	}
	machine := &DataLayout{ProgramSpace: opt.ProgramSpace, AllocaSpace: opt.AllocaSpace, GlobalSpace: opt.GlobalSpace, names: opt.names}
	stated := opt.rules[len(defaultRules):]
	if implied != "" {
		stated = slices.DeleteFunc(slices.Clone(stated), func(rule layoutRule) bool { return rule.class != 'p' })
	} else if opt.PointerBits(0) == 64 {
		implied = hostLayout
	}
	machine.rules = slices.Concat(defaultRules, rulesOf(implied), stated)
	m.Triple, m.LayoutText, m.Layout, m.OptLayout = triple, layoutText, machine, opt
	return nil
}
