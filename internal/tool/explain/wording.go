package explain

import (
	"fmt"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// The sentences that the text, the page and the graph share. Those that are
// repeated at every safepoint are cut short, to keep the output linear.

func list(names []string) string {
	const most = 4
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most-1], ", "), len(names)-most+1)
}

// where returns the call's debug location, or "".
func (c *Call) where() string {
	var places []string
	for _, at := range c.Source {
		places = append(places, diag.Origin(at).String())
	}
	return strings.Join(places, ", inlined at ")
}

func (s *Safepoint) title() string {
	what := "call of "
	if s.Poll {
		what = "poll that calls "
	}
	if s.IsLinked {
		return what + s.Callee
	}
	if s.ID == gc.DefaultStatepointID {
		return fmt.Sprintf("%s%s, id %d (the default)", what, s.Callee, s.ID)
	}
	return fmt.Sprintf("%s%s, id %d", what, s.Callee, s.ID)
}

func (o StackObject) story() string {
	return fmt.Sprintf("stack object %s: its pointers (%d) are reported in place", o.Name, o.Pointers)
}

// why says what makes the pointer live.
func (l *Live) why() string {
	var reasons []string
	if l.Argument {
		reasons = append(reasons, "an argument of the call")
	}
	if l.Deopt {
		reasons = append(reasons, "a deopt operand")
	}
	if len(l.BaseOf) > 0 {
		reasons = append(reasons, "the base of "+list(l.BaseOf))
	}
	switch u := l.use; {
	case u != nil:
		reason := fmt.Sprintf("used on line %d", u.line)
		if u.as != "" {
			reason += " as " + u.as
		}
		if u.isSunk {
			reason += " (moved down to its branch)"
		}
		return strings.Join(append(reasons, reason+": "+u.text), "; ")
	case len(reasons) == 0:
		return "only needed as a base further on"
	}
	return "only " + strings.Join(reasons, " and ")
}

// outcome says what was done about the pointer.
func (l *Live) outcome() string {
	switch {
	case l.Action == Constant:
		return "left alone: it derives from constants, which do not move"
	case l.Action == InFrame:
		return "waits in the frame, and is loaded where it is next used"
	case l.Action == Dropped:
		return "dropped: nothing needs it after the call"
	case l.Action == Recomputed && l.hasOffset:
		return "recomputed from " + l.Base + " and an offset, where it is used"
	case l.Action == Recomputed:
		outcome := "recomputed from " + l.Base + " further on"
		if l.isClonedHere {
			outcome = "recomputed from " + l.Base + " after the call"
		}
		if l.Cost != nil {
			outcome += fmt.Sprintf(", at cost %d", *l.Cost)
		}
		return outcome
	case l.Base == l.Name:
		return "relocated"
	case l.Cost != nil:
		return fmt.Sprintf("relocated; recomputing it would cost %d", *l.Cost)
	case l.Deopt:
		return "relocated, as a deopt operand always is"
	case l.hasOffset:
		return "relocated, since it cannot be rebuilt where it is used"
	case l.value.isDeopt:
		return "relocated, since it is a deopt operand of another call"
	}
	return "relocated; no short chain recomputes it"
}

// chain spells the way from a pointer to its base. It is "" for a base.
func (v *Value) chain() string {
	const longest = 12
	if v.base == v {
		return ""
	}
	steps := []string{v.Name}
	at := v
	for ; at != v.base && !at.isMerge && len(at.from) == 1 && len(steps) < longest; at = at.from[0] {
		steps = append(steps, at.from[0].Name)
	}
	switch {
	case at == v.base:
		return strings.Join(steps, " <- ") + " (base)"
	case at.isMerge:
		steps[len(steps)-1] += fmt.Sprintf(" (%s of %s)", at.op, list(at.From))
	case len(at.from) > 0:
		steps = append(steps, "...")
	default:
		steps = append(steps, at.From...) // a constant, if anything
	}
	if v.base != nil {
		steps = append(steps, v.base.Name+" (base)")
	}
	return strings.Join(steps, " <- ")
}
