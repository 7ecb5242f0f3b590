package ir

import (
	"strconv"

	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// DebugInfo finds where instructions come from. The zero DebugInfo is ready, for one module and one goroutine.
type DebugInfo struct {
	files map[string]string // by scope
}

// Origins returns the place that v was compiled from, followed by the calls that it was inlined at.
func (d *DebugInfo) Origins(f *Func, v Value) (list []diag.Origin) {
	const deepest = 16 // also ends a cycle
	nodes, ref := &f.Module.Nodes, f.Attachment(v, "dbg")
	for depth := 0; ref != "" && depth < deepest; depth++ {
		node := nodes.Parse(ref)
		line, _ := strconv.Atoi(node.Field("line"))
		column, _ := strconv.Atoi(node.Field("column"))
		if line > 0 { // 0 stands for no line
			list = append(list, diag.Origin{File: d.fileOf(nodes, node.Field("scope")), Line: line, Column: column})
		}
		ref = node.Field("inlinedAt")
	}
	return list
}

func (d *DebugInfo) fileOf(nodes *Nodes, scope string) string {
	const deepest = 64
	name, known := d.files[scope]
	if known {
		return name
	}
	for ref, depth := scope, 0; name == "" && ref != "" && depth < deepest; depth++ {
		node := nodes.Parse(ref)
		name, ref = Unquote(nodes.Parse(node.Field("file")).Field("filename")), node.Field("scope")
	}
	if d.files == nil {
		d.files = map[string]string{}
	}
	d.files[scope] = name
	return name
}
