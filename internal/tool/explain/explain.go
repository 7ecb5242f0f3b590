// Package explain says why each pointer is in a stack map. It decides nothing
// itself: it watches the real rewrite, and reads what came of each pointer off the result.
//
//   - input.go notes how the file spells each value, before any pass runs;
//   - watcher.go takes the live sets and bases as the rewrite finds them;
//   - outcome.go matches the finished statepoints with those sets;
//   - values.go traces pointers to their bases, and made values to their sources.
package explain

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/pipeline"
)

// The exported fields of Module and of all that it holds are the JSON format, which docs/explain.md promises.

// A Module is the explanation of a file.
type Module struct {
	File      string      `json:"file"`
	Functions []*Function `json:"functions"`
}

// A Function is the explanation of one managed function.
type Function struct {
	Name       string      `json:"name"`
	Line       int         `json:"line"`
	Safepoints []Safepoint `json:"safepoints"`
	Leaves     []Leaf      `json:"leaves"`
	// Values has the live pointers and all that lies between them and their bases.
	Values []*Value `json:"values"`
	// StackObjects has the slots that frame roots report in place.
	StackObjects []StackObject `json:"stackObjects,omitempty"`
	Warnings     []Warning     `json:"warnings,omitempty"`
	Repairs      []Repair      `json:"repairs,omitempty"`

	before, after pane
	// search is what came of looking for Options.Value.
	search search
}

// A StackObject is memory in the frame that the collector updates at every safepoint.
type StackObject struct {
	Name     string `json:"name"`
	Line     int    `json:"line"`
	Pointers int    `json:"pointers"`
}

// A Warning is one that opt gives about the function.
type Warning struct {
	Note
	Name  string `json:"name"`
	Notes []Note `json:"notes,omitempty"`
}

// A Note is a remark about one line.
type Note struct {
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// A Call is a call of the input.
type Call struct {
	Line   int    `json:"line"`
	Callee string `json:"callee"`
	// Source is its debug location, followed by the calls that it was inlined at.
	Source []Location `json:"source,omitempty"`
}

// A Location is a place in the program that the IR was compiled from.
type Location struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

// A Leaf is a call that gets no statepoint.
type Leaf struct {
	Call
	Reason string `json:"reason"`
}

// A Safepoint is a call that becomes a statepoint.
type Safepoint struct {
	// IsLinked says that it stays a plain call, which has no id, under a linked frame.
	IsLinked bool   `json:"linked,omitempty"`
	ID       uint64 `json:"id"`
	Call
	// Poll says that place-safepoints put the call before the instruction on Line.
	Poll bool   `json:"poll,omitempty"`
	Live []Live `json:"live"`

	afterLine int
}

// A Live is a pointer that is live at a safepoint.
type Live struct {
	Name string `json:"name"`
	Base string `json:"base"`
	// UsedOn is the line of a use that can follow the safepoint.
	UsedOn   int      `json:"usedOn,omitempty"`
	Argument bool     `json:"argument,omitempty"`
	Deopt    bool     `json:"deopt,omitempty"`
	BaseOf   []string `json:"baseOf,omitempty"`
	Action   Action   `json:"action"`
	// Cost is that of recomputing it, if it can be recomputed.
	Cost *int `json:"cost,omitempty"`

	value *Value
	use   *use
	// isClonedHere says that it is recomputed just after the safepoint, and
	// hasOffset that the heuristic carries offsets in place of cloning chains.
	isClonedHere, hasOffset bool
}

// An Action is what the rewrite does about a live pointer.
type Action string

// The actions.
const (
	Relocated  Action = "relocated"
	Recomputed Action = "recomputed"
	// InFrame is for a base that waits in a slot of the frame.
	InFrame Action = "in-frame"
	// Constant is for a pointer that derives from constants alone, and so cannot move.
	Constant Action = "constant"
	// Dropped is for a pointer that is left out because nothing needs it afterwards.
	Dropped Action = "dropped"
)

// A Value is a pointer of the input, or one that a pass made.
type Value struct {
	Name string `json:"name"`
	Line int    `json:"line"`
	// From has the pointers that it is computed from, one step nearer to its base.
	From []string `json:"from,omitempty"`
	// MadeFor names the value of the input that a pass made it for, and Why says why.
	MadeFor string `json:"madeFor,omitempty"`
	Why     string `json:"why,omitempty"`

	index   int // in Function.Values
	op      ir.Op
	from    []*Value // From, less the constants
	base    *Value   // nil if it cannot move
	isMerge bool
	isDeopt bool // at any safepoint
}

// Options say what to explain.
type Options struct {
	// File is the name to give the input.
	File string
	// Func and Value, if set, pick a function and a pointer. The sigil and the quotes are optional.
	Func, Value string
	// ForHTML also gathers what only WriteHTML needs.
	ForHTML bool
}

// CheckPasses says whether the output of a pipeline is what Explain describes.
func CheckPasses(list []pipeline.Pass) error {
	rewrite := slices.Index(list, pipeline.RewriteStatepoints)
	if rewrite < 0 || slices.ContainsFunc(list[rewrite+1:], pipeline.Pass.Edits) {
		return errors.New("to be explained, a pipeline must have rewrite-statepoints-for-gc once, and no pass but verifiers after it")
	}
	return nil
}

// Explain rewrites a module as pipeline.Run would under config, whose passes CheckPasses
// must accept. The error is one of Run's, or says that a name in the options picks nothing.
// The report is never nil.
func Explain(ctx context.Context, input *pipeline.Input, config *pipeline.Config, options Options) (*Module, *pipeline.Report, error) {
	functions, err := pickFunctions(input, config.Strategies, options.Func)
	if err != nil {
		return nil, &pipeline.Report{}, err
	}
	m := &Module{File: options.File, Functions: []*Function{}}
	e := &explainer{options, config, newText(input.Module.Source), m, map[*ir.Global]*Function{}, markedLeaves(input.Module)}
	for _, g := range functions {
		e.addFunction(g)
	}
	watched := *config
	watched.Only, watched.ModuleWarning = func(g *ir.Global) bool { return e.results[g] != nil }, e.addModuleWarning
	watched.NewWatcher = func(leaves *gc.Leaves) pipeline.Watcher {
		return &watcher{explainer: e, policy: safepoints.Policy{Leaves: leaves, RequireDeopt: config.Rewrite.RequireDeopt}}
	}
	report, err := pipeline.Run(ctx, input, nil, &watched)
	slices.SortStableFunc(m.Functions, func(a, b *Function) int { return a.Line - b.Line })
	if err == nil && options.Value != "" {
		err = m.keepPicked(options)
	}
	return m, report, err
}

// An explainer is what the watchers of one module share.
type explainer struct {
	options Options
	config  *pipeline.Config
	text    *text
	module  *Module
	results map[*ir.Global]*Function
	// wasLeaf has the functions that the input itself marks as leaves.
	wasLeaf map[*ir.Global]bool
}

func (e *explainer) addFunction(g *ir.Global) *Function {
	f := &Function{Name: e.text.nameAt(g.Pos, '@'), Line: e.text.line(g.Pos), Safepoints: []Safepoint{}, Leaves: []Leaf{}, Values: []*Value{}}
	e.module.Functions, e.results[g] = append(e.module.Functions, f), f
	return f
}

func markedLeaves(m *ir.Module) map[*ir.Global]bool {
	marked := map[*ir.Global]bool{}
	for _, item := range m.Items {
		if g := item.Global; g != nil && g.FnAttrs.Has(ir.GCLeaf) {
			marked[g] = true
		}
	}
	return marked
}

// WriteJSON writes the explanation as one JSON object.
func (m *Module) WriteJSON(out io.Writer) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(m)
}
