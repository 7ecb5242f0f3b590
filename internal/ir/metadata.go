package ir

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// Nodes holds the text of a module's numbered metadata nodes.
type Nodes struct {
	low   []string
	high  map[uint32]string
	end   int64
	count int64
}

// Define gives node number its text, such as `distinct !{!1, i32 2}`.
func (n *Nodes) Define(number uint32, text string) {
	n.end = max(n.end, int64(number)+1)
	// Numbers need not be consecutive, and a huge one must not size the slice.
	n.count++
	if int64(number) > 4*n.count+1<<16 {
		if n.high == nil {
			n.high = map[uint32]string{}
		}
		n.high[number] = text
		return
	}
	n.low = dense.Extend(n.low, int(number)+1)
	n.low[number] = text
}

// Text returns the text of a node, or "" if it is not defined.
func (n *Nodes) Text(number uint32) string {
	if int64(number) < int64(len(n.low)) && n.low[number] != "" {
		return n.low[number]
	}
	return n.high[number]
}

// End returns a number above that of every node.
func (n *Nodes) End() int64 { return n.end }

// A Node is a metadata node taken apart one level deep.
type Node struct {
	// Kind is "" for a tuple, else a name such as "DILocation".
	Kind string
	// Operands are as spelled: `!3`, `i64 0`, `!"text"`, `line: 7`.
	Operands []string
}

// Parse takes apart the node that ref names (`!3`) or spells out (`!{...}`).
// Anything else gives the zero Node.
func (n *Nodes) Parse(ref string) Node {
	if number, err := strconv.ParseUint(strings.TrimPrefix(ref, "!"), 10, 32); err == nil {
		ref = n.Text(uint32(number))
	}
	ref = strings.TrimSpace(strings.TrimPrefix(ref, "distinct"))
	open := strings.IndexAny(ref, `{("`)
	if open < 1 || ref[0] != '!' || ref[open] == '"' {
		return Node{}
	}
	return Node{strings.TrimSpace(ref[1:open]), splitOutsideBrackets(ref[open+1:len(ref)-1], ',')}
}

// Field returns the value of a named field, or "".
func (n Node) Field(name string) string {
	for _, operand := range n.Operands {
		if value, ok := strings.CutPrefix(operand, name+":"); ok {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// splitOutsideBrackets splits text at each separator that no bracket or string encloses.
func splitOutsideBrackets(text string, separator byte) []string {
	var parts []string
	depth, start, inString := 0, 0, false
	for i := 0; i <= len(text); i++ {
		switch {
		case i == len(text) || text[i] == separator && depth == 0 && !inString:
			if part := strings.TrimSpace(text[start:i]); part != "" {
				parts = append(parts, part)
			}
			start = i + 1
		case text[i] == '"':
			inString = !inString
		case inString:
		case strings.IndexByte("([{<", text[i]) >= 0:
			depth++
		case strings.IndexByte(")]}>", text[i]) >= 0:
			depth--
		}
	}
	return parts
}

// An Attachment is metadata on an instruction, such as {"dbg", "!7"}. A pass
// makes a new node by spelling it out, `!{...}`; the printer numbers it.
type Attachment struct{ Kind, Node string }

// Attachments returns the metadata on v, which the caller must not change.
func (f *Func) Attachments(v Value) []Attachment { return slice(f.attachments, f.values[v].meta) }

// Attachment returns the node attached to v under kind, or "".
func (f *Func) Attachment(v Value, kind string) string {
	for _, attachment := range f.Attachments(v) {
		if attachment.Kind == kind {
			return attachment.Node
		}
	}
	return ""
}

// SetAttachments replaces the metadata on v.
func (f *Func) SetAttachments(v Value, attachments ...Attachment) {
	f.values[v].meta = store(&f.attachments, attachments)
}

// Attach adds one attachment to v, in place of any of its kind.
func (f *Func) Attach(v Value, added Attachment) {
	start := len(f.attachments)
	for _, attachment := range f.Attachments(v) {
		if attachment.Kind != added.Kind {
			f.attachments = append(f.attachments, attachment)
		}
	}
	f.attachments = append(f.attachments, added)
	f.values[v].meta = span{uint32(start), uint32(len(f.attachments) - start)}
}

// CopyLocation gives v the source position and debug location of from, and no other metadata.
func (f *Func) CopyLocation(v, from Value) {
	source, meta := &f.values[from], span{}
	for i, attachment := range slice(f.attachments, source.meta) {
		if attachment.Kind == "dbg" {
			meta = span{source.meta.start + uint32(i), 1}
		}
	}
	f.values[v].pos, f.values[v].meta = source.pos, meta
}

// A Template is metadata text that names local values: its pieces alternate
// with the value's Args, so there is one piece more than there are operands.
type Template []string

// Template returns the text of a debug record or metadata argument.
func (f *Func) Template(v Value) Template {
	value := &f.values[v]
	return slice(f.texts, span{value.detail, value.args.len + 1})
}

// SetTemplate gives a debug record or metadata argument its text.
func (f *Func) SetTemplate(v Value, pieces Template) {
	f.values[v].detail = store(&f.texts, pieces).start
}

// KeepAttachments drops the metadata of v whose kind keep refuses.
func (f *Func) KeepAttachments(v Value, keep func(kind string) bool) {
	all := f.Attachments(v)
	isDropped := func(a Attachment) bool { return !keep(a.Kind) }
	if slices.ContainsFunc(all, isDropped) {
		var room [8]Attachment
		f.SetAttachments(v, slices.DeleteFunc(append(room[:0], all...), isDropped)...)
	}
}
