package explain

import (
	"bufio"
	"fmt"
	"io"

	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// WriteText writes the explanation for a terminal, with the calls of each function in the order of their lines.
func (m *Module) WriteText(out io.Writer) error {
	w := bufio.NewWriter(out) // which keeps its first error for Flush
	say := func(format string, args ...any) { fmt.Fprintln(w, diag.Printable(fmt.Sprintf(format, args...))) }
	for i, f := range m.Functions {
		if i > 0 {
			say("")
		}
		m.writeFunction(f, say)
	}
	return w.Flush()
}

func (m *Module) writeFunction(f *Function, say func(format string, args ...any)) {
	if f.search.name != "" && f.isEmpty() {
		say("%s:%d: function %s: %s is live at no safepoint", m.File, f.Line, f.Name, f.search.name)
		return
	}
	say("%s:%d: function %s", m.File, f.Line, f.Name)
	for _, warning := range f.Warnings {
		say("%s:%d: warning: %s [-W%s]", m.File, warning.Line, warning.Message, warning.Name)
		for _, note := range warning.Notes {
			say("  line %d: %s", note.Line, note.Message)
		}
	}
	for _, repair := range f.Repairs {
		say("%s:%d: repair: %s", m.File, repair.Line, repair.story())
	}
	for _, object := range f.StackObjects {
		say("%s:%d: %s", m.File, object.Line, object.story())
	}
	if f.isEmpty() && len(f.Leaves) == 0 {
		say("  it makes no calls")
	}
	heading := func(call *Call, format string, args ...any) {
		say("%s:%d: %s", m.File, call.Line, fmt.Sprintf(format, args...))
		if call.Source != nil {
			say("  at %s", call.where())
		}
	}
	leaves := f.Leaves
	writeLeaves := func(isDue func(line int) bool) {
		for ; len(leaves) > 0 && isDue(leaves[0].Line); leaves = leaves[1:] {
			heading(&leaves[0].Call, "leaf: call of %s: %s", leaves[0].Callee, leaves[0].Reason)
		}
	}
	for _, s := range f.Safepoints {
		writeLeaves(func(line int) bool { return line < s.Line })
		heading(&s.Call, "safepoint: %s", s.title())
		if len(s.Live) == 0 {
			say("  no pointer is live")
		}
		for _, live := range s.Live {
			say("  %s: %s", live.Name, live.outcome())
			say("    live:  %s", live.why())
			if chain := live.value.chain(); chain != "" {
				say("    chain: %s", chain)
			}
		}
	}
	writeLeaves(func(int) bool { return true })
	for _, v := range f.Values {
		if v.Why != "" {
			say("%s:%d: new value %s: %s", m.File, v.Line, v.Name, v.Why)
		}
	}
}
