package ir

import (
	"strconv"
	"strings"
)

// BranchWeights returns the weights in the !prof attachment of v, or nil if it has none.
func (f *Func) BranchWeights(v Value) []uint64 {
	ref := f.Attachment(v, "prof")
	if ref == "" {
		return nil
	}
	operands := f.Module.Nodes.Parse(ref).Operands
	if len(operands) == 0 || operands[0] != `!"branch_weights"` {
		return nil
	}
	var weights []uint64
	for _, operand := range operands[1:] {
		if operand == `!"expected"` {
			continue
		}
		typ, digits, _ := strings.Cut(operand, " ")
		weight, err := strconv.ParseInt(digits, 10, 64)
		if err != nil {
			return nil
		}
		if typ == "i32" { // printed signed, meant unsigned
			weight = int64(uint32(weight))
		}
		weights = append(weights, uint64(weight))
	}
	return weights
}

// SetBranchWeights attaches weights to v, each cut down to 32 bits if need be.
func (f *Func) SetBranchWeights(v Value, weights ...uint64) {
	node := []byte(`!{!"branch_weights"`)
	for _, weight := range weights {
		node = strconv.AppendInt(append(node, ", i32 "...), int64(int32(min(weight, 1<<32-1))), 10)
	}
	f.Attach(v, Attachment{"prof", string(append(node, '}'))})
}
