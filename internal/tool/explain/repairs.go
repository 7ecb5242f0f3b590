package explain

import (
	"fmt"

	"github.com/rs4gc/rs4gc/internal/rewrite"
)

// A Repair is a use of a stale address that --repair-addresses has mended.
type Repair struct {
	// Line is that of the use, Name its stale operand, and Use says what it does with that.
	Line int    `json:"line"`
	Name string `json:"name"`
	Use  string `json:"use"`
	// Pointer is the GC pointer that the address was taken from, on the line TakenOn. A phi may bring in others.
	Pointer string `json:"pointer"`
	TakenOn int    `json:"takenOn"`
	// After is a call that may have moved the object in between.
	After Call `json:"after"`
}

// listRepairs keeps, if a value is asked for, those that concern it.
func (w *watcher) listRepairs(a *rewrite.Analysis) {
	w.madeByRepair = a.MadeByRepair
	for _, made := range a.Repairs {
		repair := Repair{
			Line: w.line(made.User), Name: w.name(made.Stale), Use: string(made.Reliance),
			Pointer: w.name(w.f.Arg(made.Conversion, 0)), TakenOn: w.line(made.Conversion), After: w.describeCall(made.Safepoint),
		}
		if asked := w.options.Value; asked == "" || isCalled(repair.Name, asked) || isCalled(repair.Pointer, asked) {
			w.out.Repairs = append(w.out.Repairs, repair)
		}
	}
}

func (r *Repair) story() string {
	return fmt.Sprintf("%s is computed again before it is %s: it holds the address of %s, taken on line %d, and the call of %s on line %d may move the object",
		r.Name, r.Use, r.Pointer, r.TakenOn, r.After.Callee, r.After.Line)
}
