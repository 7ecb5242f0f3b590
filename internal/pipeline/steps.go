package pipeline

import (
	"fmt"
	"slices"
	"strings"
)

// A Step is a stretch of a pipeline: either passes of ours, or passes that only LLVM has.
type Step struct {
	Passes []Pass
	// Foreign is a pipeline for LLVM's opt, and FirstForeign the first pass in it.
	Foreign, FirstForeign string
}

// ParsePasses reads a pipeline that has only our passes.
func ParsePasses(text string) ([]Pass, error) {
	steps, err := ParseSteps(text)
	if err != nil {
		return nil, err
	}
	for _, step := range steps {
		if step.Foreign != "" {
			return nil, UnknownPass(step.FirstForeign)
		}
	}
	return steps[0].Passes, nil
}

// UnknownPass returns the error for a pass that is not ours.
func UnknownPass(name string) error {
	return fmt.Errorf("unknown pass %q; the passes are %s", name, strings.Join(PassNames(), ", "))
}

// ParseSteps reads a pipeline as opt spells it. Around our passes, the wrappers module(...) and function(...) change nothing.
func ParseSteps(text string) ([]Step, error) {
	elements, err := splitPipeline(text)
	if err != nil {
		return nil, err
	}
	var steps []Step
	for len(elements) > 0 {
		first := elements[0]
		length := slices.IndexFunc(elements, func(e element) bool { return e.isOurs != first.isOurs })
		if length < 0 {
			length = len(elements)
		}
		var step Step
		if first.isOurs {
			for _, e := range elements[:length] {
				step.Passes = append(step.Passes, e.pass)
			}
		} else {
			last := elements[length-1]
			step.FirstForeign = first.name
			step.Foreign = strings.Join(first.wrappers, "") + text[first.start:last.end] + strings.Repeat(")", len(last.wrappers))
			if len(steps) > 0 && length > 1 { // opt would take the level of the first pass for that of all
				step.Foreign = "module(" + step.Foreign + ")"
			}
		}
		steps, elements = append(steps, step), elements[length:]
	}
	return steps, nil
}

// An element is one pass of a pipeline, with whatever it holds in parentheses.
type element struct {
	name       string
	start, end int
	// wrappers are those that are open around it, as "function(".
	wrappers []string
	isOurs   bool
	pass     Pass
}

const deepestWrapper = 16

func splitPipeline(text string) (elements []element, err error) {
	unmatched := fmt.Errorf("the parentheses in the pipeline %q do not match", text)
	var open []string
	for at := 0; ; at++ {
		end := at + strings.IndexAny(text[at:]+",", ",()")
		name := strings.TrimSpace(text[at:end])
		kind, _, _ := strings.Cut(name, "<")
		isGroup := strings.HasPrefix(text[end:], "(")
		if isGroup && (kind == "module" || kind == "function") && len(open) < deepestWrapper {
			open, at = append(slices.Clip(open), name+"("), end
			continue
		}
		if isGroup {
			end = closeOf(text, end)
		}
		if end < 0 {
			return nil, unmatched
		}
		e, err := newElement(name, text[at:end])
		if err != nil {
			return nil, err
		}
		e.start, e.end, e.wrappers = at, end, open
		elements = append(elements, e)
		for at = end; at < len(text) && text[at] != ','; at++ {
			if text[at] != ')' && text[at] != ' ' || text[at] == ')' && len(open) == 0 {
				return nil, unmatched
			}
			if text[at] == ')' {
				open = open[:len(open)-1]
			}
		}
		if at == len(text) && len(open) > 0 {
			return nil, unmatched
		}
		if at == len(text) {
			return elements, nil
		}
	}
}

// closeOf returns the place just after the parenthesis that matches the one at start, or -1.
func closeOf(text string, start int) int {
	depth := 0
	for i := start; i < len(text); i++ {
		switch text[i] {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth == 0 {
			return i + 1
		}
	}
	return -1
}

func newElement(name, whole string) (element, error) {
	if name == "" {
		return element{}, UnknownPass(name)
	}
	for pass, info := range passTable {
		switch {
		case info.name == strings.TrimSpace(whole):
			return element{name: name, isOurs: true, pass: Pass(pass)}, nil
		case info.edits && strings.Contains(whole, info.name): // LLVM would run its own in place of ours
			return element{}, fmt.Errorf("%w; it cannot hold %s", UnknownPass(name), info.name)
		}
	}
	return element{name: name}, nil
}
