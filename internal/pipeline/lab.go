package pipeline

import (
	"context"
	"time"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

type timing struct {
	function *ir.Global
	spent    time.Duration
}

func (timing) size() int { return 0 }

// TimeRewrites gives each managed function, in source order, with the time that the
// rewrite alone spends on it. The input must be one that Run accepts with this configuration.
func TimeRewrites(ctx context.Context, input *Input, config Config, each func(*ir.Global, time.Duration)) error {
	config.Passes, config.Timed, config.SkipVerify = []Pass{RewriteStatepoints}, true, true
	r := &run{input: input, config: &config, leaves: gc.NewLeaves(input.Module, config.DisabledBuiltins), strips: true}
	for _, g := range input.Functions() {
		if g.GC != "" {
			r.functions = append(r.functions, g)
		}
	}
	r.workers = make([]*worker, min(config.jobs(), len(r.functions)))
	return inOrder(ctx, len(r.functions), len(r.workers), func(slot int) func(int) timing {
		w := r.worker(slot)
		return func(i int) timing {
			w.times = Times{}
			r.recycle(w.process(i, false))
			return timing{r.functions[i], w.times.Passes[RewriteStatepoints]}
		}
	}, func(t timing) error {
		each(t.function, t.spent)
		return nil
	})
}
