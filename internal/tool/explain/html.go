package explain

import (
	"bufio"
	_ "embed"
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"strings"
)

// The page is fixed text. All that comes from the user is in JSON blocks, where
// the encoder escapes '<', and the script shows it only as text nodes. Each
// function has a block of its own, which is parsed when the function is chosen.

var (
	//go:embed page/page.html
	pageHTML string
	//go:embed page/page.css
	pageCSS string
	//go:embed page/page.js
	pageJS string
)

type pageIndex struct {
	File      string      `json:"file"`
	Functions []pageEntry `json:"functions"`
}

type pageEntry struct {
	Name string `json:"name"`
	// IDs are strings, since JavaScript's numbers have only 53 bits.
	IDs []string `json:"ids"`
}

type pageFunction struct {
	Before pane        `json:"before"`
	After  pane        `json:"after"`
	Values []pageValue `json:"values"`
	Calls  []pageCall  `json:"calls"`
}

// A pageValue refers to others by their indices. Base is -1 where there is none.
type pageValue struct {
	Name  string `json:"name"`
	Line  int    `json:"line"`
	Base  int    `json:"base"`
	Chain string `json:"chain,omitempty"`
	Why   string `json:"why,omitempty"`
}

// A pageCall that has no ID is a leaf, or else its Remark says what it is instead.
type pageCall struct {
	ID        string     `json:"id,omitempty"`
	Line      int        `json:"line"`
	AfterLine int        `json:"afterLine,omitempty"`
	Callee    string     `json:"callee"`
	Title     string     `json:"title"`
	Remark    string     `json:"remark,omitempty"`
	Where     string     `json:"where,omitempty"`
	Live      []pageLive `json:"live"`
}

type pageLive struct {
	Value   int    `json:"value"`
	UsedOn  int    `json:"usedOn,omitempty"`
	Action  Action `json:"action"`
	Outcome string `json:"outcome"`
	Why     string `json:"why"`
}

// WriteHTML writes one page that needs no other file. The module must have been explained with ForHTML.
func (m *Module) WriteHTML(out io.Writer) error {
	w := bufio.NewWriter(out) // which keeps its first error for Flush
	encoder := json.NewEncoder(w)
	write := func(pieces ...string) {
		for _, piece := range pieces {
			_, _ = w.WriteString(piece)
		}
	}
	head, body, _ := strings.Cut(pageHTML, "</head>")
	write(head, "<style>\n", pageCSS, "</style>\n</head>", body)
	index := pageIndex{m.File, []pageEntry{}}
	for i, f := range m.Functions {
		entry := pageEntry{f.Name, []string{}}
		for _, s := range f.Safepoints {
			entry.IDs = append(entry.IDs, strconv.FormatUint(s.ID, 10))
		}
		index.Functions = append(index.Functions, entry)
		write(`<script type="application/json" id="function-`, strconv.Itoa(i), `">`)
		if err := encoder.Encode(pageOf(f)); err != nil {
			return err
		}
		write("</script>\n")
	}
	write(`<script type="application/json" id="index">`)
	if err := encoder.Encode(index); err != nil {
		return err
	}
	write("</script>\n<script>\n", pageJS, "</script>\n</body>\n</html>\n")
	return w.Flush()
}

func pageOf(f *Function) *pageFunction {
	p := &pageFunction{f.before, f.after, []pageValue{}, []pageCall{}}
	for _, v := range f.Values {
		value := pageValue{v.Name, v.Line, -1, v.chain(), v.Why}
		if v.base != nil {
			value.Base = v.base.index
		}
		p.Values = append(p.Values, value)
	}
	for _, s := range f.Safepoints {
		call := pageCall{
			ID: strconv.FormatUint(s.ID, 10), Line: s.Line, AfterLine: s.afterLine, Callee: s.Callee,
			Title: "Safepoint: " + s.title(), Where: s.where(), Live: []pageLive{},
		}
		for _, live := range s.Live {
			call.Live = append(call.Live, pageLive{live.value.index, live.UsedOn, live.Action, live.outcome(), live.why()})
		}
		p.Calls = append(p.Calls, call)
	}
	for _, leaf := range f.Leaves {
		title := "Leaf: the call of " + leaf.Callee + " gets no statepoint, because " + leaf.Reason
		p.Calls = append(p.Calls, pageCall{Line: leaf.Line, Callee: leaf.Callee, Title: title, Where: leaf.where(), Live: []pageLive{}})
	}
	for _, warning := range f.Warnings {
		title := "Warning: " + warning.Message + " [-W" + warning.Name + "]"
		p.Calls = append(p.Calls, pageCall{Line: warning.Line, Callee: warning.Name, Title: title, Remark: "warning", Live: []pageLive{}})
	}
	for _, object := range f.StackObjects {
		p.Calls = append(p.Calls, pageCall{Line: object.Line, Callee: object.Name, Title: "The " + object.story(), Remark: "in place", Live: []pageLive{}})
	}
	for _, repair := range f.Repairs {
		p.Calls = append(p.Calls, pageCall{Line: repair.Line, Callee: repair.Name, Title: "Repair: " + repair.story(), Remark: "repair", Live: []pageLive{}})
	}
	slices.SortStableFunc(p.Calls, func(a, b pageCall) int { return a.Line - b.Line })
	return p
}
