package pipeline

import (
	"fmt"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/ir/printer"
	"github.com/rs4gc/rs4gc/internal/ir/verify/safepointir"
)

func (w *worker) safepointVerifierStage() stage {
	var verifier safepointir.Verifier
	var wording safepointir.Wording
	var namer printer.Printer
	return func(f *ir.Func, out *outcome) (bool, error) {
		// Like LLVM's verifier, this one looks at every function, whatever its collector.
		strategy := w.config.Strategies[f.Global.GC]
		if strategy == nil {
			strategy = gc.Default
		}
		uses := verifier.StaleUses(f, strategy)
		if w.config.SafepointsPrintOnly {
			out.log = appendVerdict(out.log, &namer, f, uses)
			return false, nil
		}
		for _, use := range uses[:min(len(uses), w.config.Diagnostics.Most())] {
			out.fail(f.Global, wording.StaleUse(f, use))
		}
		return false, nil
	}
}

// appendVerdict prints in the form that LLVM's tests expect.
func appendVerdict(log []byte, p *printer.Printer, f *ir.Func, uses []safepointir.StaleUse) []byte {
	log = fmt.Appendf(log, "Verifying gc pointers in function: %s\n", f.Global.Name)
	if len(uses) == 0 {
		return fmt.Appendf(log, "No illegal uses found by SafepointIRVerifier in: %s\n", f.Global.Name)
	}
	p.Number(f)
	for _, use := range uses {
		definition := f.Type(use.Value).String() + " " + p.Value(use.Value)
		if f.Op(use.Value).IsInstruction() {
			definition = "  " + p.Instr(use.Value)
		}
		log = fmt.Appendf(log, "Illegal use of unrelocated value found!\nDef: %s\nUse:   %s\n", definition, p.Instr(use.User))
	}
	return log
}
