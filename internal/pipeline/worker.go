package pipeline

import (
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/printer"
	"github.com/rs4gc/rs4gc/internal/ir/verify"
	"github.com/rs4gc/rs4gc/internal/rewrite"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// An outcome is everything that comes of one function.
type outcome struct {
	function    int
	chunk       printer.Chunk
	diagnostics []*diag.Diagnostic
	log         []byte
	stats       rewrite.Stats
	times       Times
	failed      bool
	// rewritten says that rewrite-statepoints-for-gc changed the function.
	rewritten bool
	// edited says that some pass changed it since it was last verified.
	edited bool
}

func (o *outcome) size() int { return o.chunk.Len() + len(o.log) }

func (o *outcome) fail(g *ir.Global, err error) {
	located := diag.All(err)
	if located == nil {
		located = append(located, diag.Errorf(g.Pos, "in function %s: %v", g.Ref, err))
	}
	o.diagnostics, o.failed = append(o.diagnostics, located...), true
}

// A worker takes functions through the whole pipeline, reusing its memory.
type worker struct {
	*run
	bodies   BodyReader
	f        ir.Func
	verifier verify.Verifier
	stages   []stage
	printer  *printer.Printer
	watcher  Watcher
}

func (w *worker) start(r *run) {
	*w = worker{run: r, bodies: r.input.NewBodyReader()}
	if r.writer != nil {
		w.printer = r.writer.NewPrinter()
	}
	if r.config.NewWatcher != nil {
		w.watcher = r.config.NewWatcher(r.leaves)
	}
	for _, pass := range r.config.Passes {
		w.stages = append(w.stages, passTable[pass].newStage(w))
	}
}

// process takes function i through the pipeline. When probing, it prints only a function that was rewritten.
func (w *worker) process(i int, probing bool) (out *outcome) {
	g := w.functions[i]
	out = w.newOutcome()
	out.function = i
	defer func() {
		w.releaseIDs(i)
		if problem := recover(); problem != nil {
			out.fail(g, internalError(g, problem))
			w.start(w.run) // its state is no longer to be trusted
		}
	}()
	clock := startStopwatch(w.config.Timed)
	err := w.transform(g, out, &clock)
	if err != nil {
		out.fail(g, err)
	} else if w.printer != nil && (out.rewritten || !probing) {
		w.releaseIDs(i)
		w.printer.Print(&w.f, &out.chunk)
		clock.charge(&out.times.Print)
	}
	return out
}

func (w *worker) releaseIDs(function int) {
	if w.ids != nil {
		w.ids.finish(function)
	}
}

func (w *worker) watches(f *ir.Func) bool { return w.watcher != nil && w.config.picks(f.Global) }

func (w *worker) transform(g *ir.Global, out *outcome, clock *stopwatch) error {
	f := &w.f
	if err := w.bodies.Read(g, f); err != nil {
		return err
	}
	clock.charge(&out.times.Read)
	// The passes count on valid input, so what they look into is always verified.
	if w.verifiesAll || g.GC != "" {
		if err := w.verifier.Function(f); err != nil {
			return err
		}
	}
	clock.charge(&out.times.Verify)
	if w.watches(f) {
		w.watcher.Read(f)
	}
	for i, stage := range w.stages {
		changed, err := stage(f, out)
		if err != nil {
			return err
		}
		out.edited = out.edited || changed
		if w.config.VerifyEach {
			if err := w.verifyIfEdited(f, out); err != nil {
				return err
			}
		}
		if w.config.CheckGraph {
			if err := f.Check(); err != nil {
				return internalError(g, err)
			}
		}
		clock.charge(&out.times.Passes[w.config.Passes[i]])
	}
	if w.watches(f) {
		w.watcher.Done(f, out.diagnostics)
	}
	if w.config.SkipVerify {
		return nil
	}
	defer clock.charge(&out.times.Verify)
	return w.verifyIfEdited(f, out)
}

func (w *worker) verifyStage() stage {
	return func(f *ir.Func, out *outcome) (bool, error) { return false, w.verifyIfEdited(f, out) }
}

// verifyIfEdited verifies our own output.
func (w *worker) verifyIfEdited(f *ir.Func, out *outcome) error {
	if !out.edited {
		return nil
	}
	out.edited = false
	if err := w.verifier.Function(f); err != nil {
		return internalError(f.Global, err)
	}
	return nil
}

// internalError takes an error or the value of a panic.
func internalError(g *ir.Global, cause any) error {
	return diag.Errorf(g.Pos, "internal error in function %s: %v; nothing was written. This is a bug in rs4gc: please report it with this function", g.Ref, cause)
}
