package llirconv

import (
	"math/big"
	"strings"

	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"
	"github.com/mewmew/float/binary128"
	"github.com/mewmew/float/binary16"
	"github.com/mewmew/float/float128ppc"
	"github.com/mewmew/float/float80x86"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/reader"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// A panic in llir can be recovered. A stack overflow, a quadratic loop and a line
// in the program's log cannot, so text that would cause one never reaches it.

const (
	maxSourceSize = 32 << 20 // llir takes some forty times as much memory
	maxBrackets   = 64       // it recurses into them, and copies their text at each level
	maxStars      = 16       // likewise
	maxNumberSize = 1000     // it converts numbers to binary and back
	maxBlockUses  = 1000     // it searches the whole function for each block named from outside
)

// screen returns the native reading of each body, which proves it valid.
func screen(file *reader.File) (map[*ir.Global]*ir.Func, error) {
	m := file.Module
	if len(m.Source) > maxSourceSize {
		return nil, refuse(0, "the module is longer than %d bytes, which is the limit for llir", maxSourceSize)
	}
	readings, bodies := map[*ir.Global]*ir.Func{}, file.NewBodyReader()
	for _, item := range m.Items {
		if g := item.Global; g != nil && g.IsDefinedFunction() {
			readings[g] = &ir.Func{}
			if err := bodies.Read(g, readings[g]); err != nil {
				return nil, err
			}
			readings[g].Blocks() // fills a cache, so that workers only read
		}
	}
	var scratch ir.Func
	scratch.Reset(m, nil)
	return readings, screenTokens(file, &scratch)
}

func screenTokens(file *reader.File, scratch *ir.Func) (err error) {
	var pos diag.Pos
	var token, previous string
	defer refuseOnPanic(&err, &pos)
	snippets := file.NewSnippets()
	stars := []int{0} // in the type being read, at each level of brackets
	blockUses := 0
	for pos, token = range reader.Tokens(file.Module.Source) {
		level := len(stars) - 1
		switch token {
		case "(", "[", "{", "<":
			stars = append(stars, 0)
		case ")", "]", "}", ">":
			stars = stars[:max(level, 1)]
		case "*":
			stars[level]++
		case "addrspace":
		case "blockaddress", "uselistorder_bb":
			blockUses++
		default:
			stars[level] = 0
		}
		switch {
		case len(stars) > maxBrackets+1 || stars[len(stars)-1] > maxStars:
			return refuse(pos, "this is nested too deeply for llir; the limits are %d brackets and %d stars", maxBrackets, maxStars)
		case blockUses > maxBlockUses:
			return refuse(pos, "more than %d block addresses are too many for llir", maxBlockUses)
		case len(token) > maxNumberSize && isNumber(token):
			return refuse(pos, "a number of more than %d digits is too long for llir", maxNumberSize)
		case previous == "type" && token[0] == '%':
			return refuse(pos, "llir mistakes a type that is defined as another named type")
		case token == "=" && level > 0 && isQuotedNumber(previous):
			return refuse(pos, "llir cannot find an instruction whose name is a number in quotes")
		case token == "getelementptr" && snippets.IndexesVector(scratch, pos):
			return refuse(pos, "llir would log a complaint about a getelementptr that selects a lane of a vector")
		}
		previous = token
	}
	return nil
}

func isQuotedNumber(token string) bool {
	name, quoted := strings.CutPrefix(token, `%"`)
	return quoted && len(name) > 1 && strings.TrimLeft(name, "0123456789") == `"`
}

// screenFloats refuses a function with a constant that llir would complain of when printing it.
func screenFloats(native *ir.Func) (err error) {
	pos := native.Global.Pos
	defer refuseOnPanic(&err, &pos)
	for v := range ir.Value(native.NumValues()) {
		if native.Op(v) != ir.OpFloat {
			continue
		}
		var typ *types.FloatType
		switch native.Type(v) {
		case ir.Half:
			typ = types.Half
		case ir.X86FP80:
			typ = types.X86_FP80
		case ir.FP128:
			typ = types.FP128
		case ir.PPCFP128:
			typ = types.PPC_FP128
		default:
			continue
		}
		if c, err := constant.NewFloatFromString(typ, native.Literal(v)); err != nil || rounded(c) != c.X {
			return refuse(pos, "llir would round the constant '%s %s' in this function", typ, native.Literal(v))
		}
	}
	return nil
}

// rounded returns the value that llir prints for c. If that is not c.X itself, llir logs a complaint.
func rounded(c *constant.Float) *big.Float {
	if c.NaN {
		return c.X
	}
	var nearest interface{ Big() (*big.Float, bool) }
	accuracy := big.Exact
	switch c.Typ.Kind {
	case types.FloatKindHalf:
		nearest, accuracy = binary16.NewFromBig(c.X)
	case types.FloatKindX86_FP80:
		nearest, accuracy = float80x86.NewFromBig(c.X)
	case types.FloatKindFP128:
		nearest, accuracy = binary128.NewFromBig(c.X)
	case types.FloatKindPPC_FP128:
		nearest, accuracy = float128ppc.NewFromBig(c.X)
	}
	if accuracy == big.Exact {
		return c.X
	}
	x, _ := nearest.Big()
	return x
}
