package pipeline

// The steps that work on the whole module, before any function has its turn.

import (
	"context"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/facts"
	"github.com/rs4gc/rs4gc/internal/ir/reader"
	"github.com/rs4gc/rs4gc/internal/rewrite"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/transform/globalroots"
	"github.com/rs4gc/rs4gc/internal/transform/leaves"
)

// extractAll returns what keep makes of each body. The bodies are not verified. One that cannot be read leaves the zero T.
func extractAll[T any](ctx context.Context, r *run, keep func(*ir.Func) T) ([]T, error) {
	all := make([]T, len(r.functions))
	return all, eachBody(ctx, r.input, r.config.jobs(), r.functions, false, func(i int, f *ir.Func) { all[i] = keep(f) })
}

func (r *run) markLeaves(ctx context.Context) error {
	m := r.input.Module
	leaves.MarkNamed(m, r.config.Leaves)
	if !r.config.InferLeaves {
		return nil
	}
	summaries, err := extractAll(ctx, r, leaves.NewSummarizer(m, r.leaves).Summarize)
	if err != nil {
		return err
	}
	placesPolls := slices.Contains(r.config.Passes, PlaceSafepoints)
	for i, g := range r.functions {
		isUnread := summaries[i].Function == nil
		if isUnread || placesPolls && g.GC != "" {
			summaries[i].Function, summaries[i].MayCollect = g, true
		}
	}
	leaves.MarkInferred(m, summaries)
	return nil
}

// renameCollectors changes only how the declared collectors are printed.
func (r *run) renameCollectors() {
	for _, item := range r.input.Module.Items {
		g := item.Global
		if g == nil || r.config.Strategies[g.GC] == nil {
			continue
		}
		previous := ""
		for pos, token := range reader.Tokens(g.Suffix) {
			if previous == "gc" {
				g.Suffix = g.Suffix[:pos] + ir.QuoteString(r.config.EmitGC) + g.Suffix[int(pos)+len(token):]
				break
			}
			previous = token
		}
	}
}

func (r *run) listGlobalRoots() error {
	frames := globalroots.Unstated
	if r.config.rewritesTo(rewrite.FrameRoots) {
		frames = globalroots.FrameRecords
	} else if r.config.rewritesTo(rewrite.LinkedRoots) {
		frames = globalroots.LinkedFrames
	}
	warnings, err := globalroots.List(r.input.Module, r.config.Strategies, frames)
	for _, warning := range warnings {
		r.report.add(warning)
	}
	if err != nil {
		return err
	}
	return r.flattenSpaces()
}

// flattenSpaces serves WebAssembly, where only address space 0 is memory.
func (r *run) flattenSpaces() error {
	m := r.input.Module
	if r.writer == nil || !r.config.rewritesTo(rewrite.LinkedRoots) || facts.ParseTarget(m.Triple).Arch() != facts.Wasm {
		return nil
	}
	spaces := globalroots.ManagedSpaces(m, r.config.Strategies).Spaces
	for _, space := range slices.Sorted(slices.Values(spaces)) {
		if m.Layout.PointerBits(space) != m.Layout.PointerBits(0) {
			return diag.Errorf(0, "on WebAssembly GC pointers become plain ones, but the data layout gives address space %d another width; remove its entry", space)
		}
	}
	r.writer.Flatten(spaces)
	return nil
}
