package rs4gc

import (
	"context"
	"io"
	"maps"
	"slices"

	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/tool/check"
)

// Check looks for stale pointers and wrong bases in the text of a rewritten module, whoever rewrote it,
// as the command "rs4gc check" does. It returns the warnings, and fails as [Rewrite] does: findings are an [*Error].
//
// It may be given the options of the rewrite, and ignores those that say only how to rewrite.
func Check(ctx context.Context, source []byte, options Options) (warnings []Diagnostic, err error) {
	defer diag.Catch(&err)
	if emitted := options.EmitCollector; emitted != "" && len(options.Collectors) > 0 {
		spaces := slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(options.Collectors))...)))
		options.Collectors = maps.Clone(options.Collectors)
		options.Collectors[emitted] = slices.Compact(spaces)
	}
	options.EmitCollector, options.Roots, options.GlobalRoots, options.InferLeaves = "", "", false, false
	result, err := runOnText(ctx, source, &options, func(ctx context.Context, input *pipeline.Input, _ io.Writer, config *pipeline.Config) (*pipeline.Report, error) {
		return pipeline.Check(ctx, input, config, check.New)
	})
	if err != nil {
		return nil, err
	}
	return result.Warnings, nil
}
