package irdiff

// Types, constants and metadata are reduced to symbols: small numbers, shared by
// both sides, that are equal when the things mean the same, however they are
// spelled or numbered. Recursion follows nesting that the reader has bounded.

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/facts"
	"github.com/rs4gc/rs4gc/internal/ir/reader"
)

type symbol int32

func (s symbol) String() string { return "<" + strconv.Itoa(int(s)) + ">" }

type symbols struct {
	byText  map[string]symbol
	byLabel map[label]symbol
	labels  []label

	globalRef, nodeRef, pointee, blockAddress, variableHead, alignment *regexp.Regexp
}

func newSymbols() *symbols {
	const name = `(?:"[^"]*"|[-\w.$]+)`
	return &symbols{
		byText: map[string]symbol{}, byLabel: map[label]symbol{},
		globalRef:    regexp.MustCompile(`@` + name),
		variableHead: regexp.MustCompile(`^@` + name + `\s*=([^"]*?)\b(?:global|constant|alias|ifunc)\b`),
		alignment:    regexp.MustCompile(`"[^"]*"|(?:^|[ ,])align[ (]+(\d+)`),
		nodeRef:      regexp.MustCompile(`"[^"]*"|!\d+`),
		pointee:      regexp.MustCompile(`\.(?:(?:nx)?v\d+)?p\d.*`),
		blockAddress: regexp.MustCompile(`^blockaddress ?\( ?(@` + name + `) ?, ?(%` + name + `) ?\)$`),
	}
}

func (s *symbols) of(text string) symbol {
	known, ok := s.byText[text]
	if !ok {
		known = symbol(len(s.byText) + 1)
		s.byText[text] = known
	}
	return known
}

// A speller finds the symbols of the things in one module.
type speller struct {
	file    *reader.File
	symbols *symbols
	types   map[*ir.Type]symbol
	nodes   map[nodeAtDepth]symbol
	// blockRanks has, for each function that a blockaddress names, the rank of each label.
	blockRanks map[string]map[string]int
}

type nodeAtDepth struct {
	ref   string
	depth int
}

func newSpeller(file *reader.File, symbols *symbols) speller {
	return speller{file, symbols, map[*ir.Type]symbol{}, map[nodeAtDepth]symbol{}, map[string]map[string]int{}}
}

// typ goes by the layout of a named struct, since LLVM renumbers those without a name.
func (s *speller) typ(t *ir.Type) symbol {
	if t == nil {
		return 0
	}
	known, ok := s.types[t]
	if !ok {
		text := t.String()
		if strings.Contains(text, "%") && t.Kind != ir.TargetKind {
			var members []symbol
			for _, member := range slices.Concat(t.Fields, t.Params, []*ir.Type{t.Elem, t.Result}) {
				members = append(members, s.typ(member))
			}
			text = fmt.Sprint(t.Kind, t.Packed, t.Opaque, t.Variadic, t.Len, members)
		}
		known = s.symbols.of(text)
		s.types[t] = known
	}
	return known
}

// constant takes anything that is not a local.
func (s *speller) constant(f *ir.Func, v ir.Value) symbol {
	op, args := f.ExprOp(v), f.Args(v)
	isNoOp := op == ir.OpBitCast || op == ir.OpGEP && !slices.ContainsFunc(args[1:], func(i ir.Value) bool { return !f.IsZero(i) })
	if isNoOp && f.Type(args[0]) == f.Type(v) {
		return s.constant(f, args[0]) // left from typed pointers; LLVM folds it
	}
	text := []byte(s.typ(f.Type(v)).String())
	switch {
	case op == ir.OpMetadataText:
		text = append(text, s.metadata(strings.Join(f.Template(v), "%"), nodeDepth)...)
	case op == ir.OpGlobal:
		text = append(text, s.globalName(f.GlobalOf(v))...)
	case op == ir.OpOtherConst:
		text = append(text, s.otherConstant(f.Literal(v))...)
	case f.IsZero(v), op == ir.OpFloat && isZeroFloat(f.Literal(v)):
		text = append(text, '0')
	case op == ir.OpString || op == ir.OpAggregate && f.Type(v).Kind == ir.ArrayKind && f.Type(v).Elem == ir.I8:
		text = append(text, byteArray(f, v)...)
	case op == ir.OpFloat && f.Type(v).Bits == 16:
		text = append(text, shortFloat(f.Literal(v))...)
	case f.Type(v).IsVector() && (op == ir.OpSplat || op == ir.OpAggregate) &&
		!slices.ContainsFunc(args, func(lane ir.Value) bool { return !f.Same(lane, args[0]) }):
		text = append(text, "splat"+s.constant(f, args[0]).String()...)
	case len(args) == 0:
		text = append(text, f.Literal(v)...)
	default:
		text = fmt.Append(text, op, impliedFlags(f.Flags(v)), f.Predicate(v))
		if op == ir.OpGEP {
			text = append(text, s.typ(f.ElemType(v)).String()...)
		}
		for _, arg := range args {
			text = append(text, s.constant(f, arg).String()...)
		}
	}
	return s.symbols.of(string(text))
}

// isZeroFloat reports whether a literal is +0, in decimal or in any hexadecimal form.
func isZeroFloat(literal string) bool {
	return strings.Trim(strings.TrimSuffix(literal, "e+00"), "0.xKLMHR") == ""
}

// byteArray spells a string and an array of i8 alike.
func byteArray(f *ir.Func, v ir.Value) string {
	var bytes []byte
	if f.Op(v) == ir.OpString {
		bytes = []byte(ir.Unquote(f.Literal(v)[1:]))
	}
	for _, member := range f.Args(v) {
		n, ok := f.IntValue(member)
		if !ok {
			return f.Literal(v)
		}
		bytes = append(bytes, byte(n))
	}
	if !slices.ContainsFunc(bytes, func(b byte) bool { return b != 0 }) {
		return "0"
	}
	return "c" + string(bytes)
}

// globalName drops the types from the name of an intrinsic: the call's signature has them.
func (s *speller) globalName(g *ir.Global) string {
	if g.Intrinsic == ir.NotIntrinsic {
		return g.Ref
	}
	if known, ok := facts.LookupIntrinsic(g.Name); ok {
		return "@" + known.Name
	}
	return "@" + s.symbols.pointee.ReplaceAllString(g.Name, "")
}

// otherConstant names the block of a blockaddress by its rank in the order of a walk.
func (s *speller) otherConstant(literal string) string {
	parts := s.symbols.blockAddress.FindStringSubmatch(literal)
	if parts == nil {
		return literal
	}
	function, label := parts[1], parts[2]
	if s.blockRanks[function] == nil {
		s.blockRanks[function] = map[string]int{}
		var f ir.Func
		// An error is reported when the function's own turn comes.
		if g := s.file.Module.Global(function); g != nil && g.IsDefinedFunction() && s.file.NewBodyReader().Read(g, &f) == nil {
			for rank, b := range walkOrder(nil, &f) {
				s.blockRanks[function][f.DescribeBlock(b)] = rank
			}
		}
	}
	if rank, ok := s.blockRanks[function][label]; ok {
		return fmt.Sprintf("blockaddress(%s, %d)", function, rank)
	}
	return literal
}

// nodeDepth is how far references between metadata nodes are followed. They may form cycles.
const nodeDepth = 6

// metadata replaces the node numbers in text by symbols of what the nodes hold.
func (s *speller) metadata(text string, depth int) string {
	return s.symbols.nodeRef.ReplaceAllStringFunc(text, func(ref string) string {
		if ref[0] == '"' {
			return ref
		}
		number, _ := strconv.ParseUint(ref[1:], 10, 32)
		if node := s.file.Module.Nodes.Text(uint32(number)); strings.HasPrefix(node, "!DIExpression") {
			return strings.ReplaceAll(node, " ", "") // LLVM prints these in place
		}
		return s.node(ref, depth).String()
	})
}

func (s *speller) node(ref string, depth int) symbol {
	key := nodeAtDepth{ref, depth}
	if known, ok := s.nodes[key]; ok || depth == 0 {
		return known
	}
	node := s.file.Module.Nodes.Parse(ref)
	text := s.metadata(strings.Join(node.Operands, ","), depth-1)
	if node.Kind != "" && node.Kind != "DIExpression" {
		// The other fields of debug information come and go with LLVM's version.
		text = node.Field("name")
		for _, field := range [...]string{"line", "column"} {
			text += ":" + strings.TrimLeft(node.Field(field), "0")
		}
	}
	s.nodes[key] = s.symbols.of(node.Kind + "!" + text)
	return s.nodes[key]
}

// impliedFlags adds the flags that others imply, and that LLVM therefore leaves out.
func impliedFlags(flags ir.Flags) ir.Flags {
	if flags&ir.InBounds != 0 {
		flags |= ir.NUSW
	}
	if flags&ir.Fast != 0 || flags&ir.FastMath == ir.FastMath&^ir.Fast {
		flags |= ir.FastMath
	}
	return flags
}

func callConv(spelled string) string {
	spelled = strings.ReplaceAll(spelled, " ", "")
	switch spelled {
	case "ccc", "cc0":
		return ""
	case "cc8":
		return "fastcc"
	case "cc9":
		return "coldcc"
	case "cc10":
		return "ghccc"
	}
	return spelled
}

func attributes(p *ir.Prototype) string {
	var parts []string
	if text := attrText(p.FnAttrs); text != "" {
		parts = append(parts, text)
	}
	if p.ResultAttrs != nil {
		parts = append(parts, "result: "+attrText(p.ResultAttrs))
	}
	for i := range p.ParamAttrs {
		if p.ParamAttrs[i] != nil {
			parts = append(parts, "argument "+strconv.Itoa(i+1)+": "+attrText(p.ParamAttrs[i]))
		}
	}
	return strings.Join(parts, "; ")
}

// attrText leaves out the spacing between arguments, and a function's alignment, which is compared apart.
func attrText(set *ir.Attrs) string {
	var words []string
	for _, attr := range set.List() {
		word := string(attr)
		if !strings.Contains(word, `"`) {
			word = strings.ReplaceAll(strings.ReplaceAll(word, ", ", ","), ": ", ":")
		}
		if !strings.HasPrefix(word, "align=") {
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}
