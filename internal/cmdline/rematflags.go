package cmdline

import (
	"context"
	"fmt"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/rewrite"
	"github.com/rs4gc/rs4gc/internal/transform/remat"
)

// rematFlags returns the flags that choose and tune one heuristic.
func rematFlags(config *pipeline.Config) []cli.Flag {
	name, settings := remat.Names()[0], remat.DefaultSettings()
	// Actions run when every flag has been read, so their order does not matter.
	choose := func() error {
		heuristic, err := remat.ByName(name, settings)
		if err != nil {
			return UsageErrorf("--remat: %w", err)
		}
		config.Rewrite.Heuristic = heuristic
		return nil
	}
	return append([]cli.Flag{
		&cli.StringFlag{
			Name: "roots", Value: string(rewrite.RelocateRoots), Usage: "keep roots in the `FORM` relocate, as LLVM does, or frame, in stack slots",
			Action: func(_ context.Context, _ *cli.Command, form string) (err error) {
				config.Rewrite.Roots, err = rewrite.ParseRoots(form)
				if err != nil {
					return UsageErrorf("--roots: %w", err)
				}
				return nil
			},
		},
		&cli.StringFlag{
			Name: "remat", Value: name, Usage: "recompute derived pointers by the heuristic `NAME`: " + strings.Join(remat.Names(), ", "), Destination: &name,
			Action: func(context.Context, *cli.Command, string) error { return choose() },
		},
		&cli.BoolFlag{Name: "prune", Usage: "leave out what is dead after each call, arguments included", Destination: &config.Rewrite.Prune},
		&cli.BoolFlag{Name: "repair-addresses", Usage: "compute stale integer addresses and raw views again after safepoints", Destination: &config.Rewrite.RepairAddresses},
		&cli.BoolFlag{Name: "forbid-derived", Usage: "make a relocate of a derived pointer an error", Destination: &config.Rewrite.ForbidDerived},
		&cli.IntFlag{
			Name: "spp-rematerialization-threshold", Value: settings.Threshold, Usage: "with llvm, recompute pointers that cost less than `N`",
			Destination: &settings.Threshold, Validator: NotNegative,
			Action: func(context.Context, *cli.Command, int) error { return choose() },
		},
		&cli.BoolFlag{
			Name: "rs4gc-remat-derived-at-uses", Value: true, DefaultText: "true", Usage: "with llvm, recompute a pointer at its uses when they are fewer than its safepoints",
			Destination: &settings.AtUses,
			Action:      func(context.Context, *cli.Command, bool) error { return choose() },
		},
	}, CostFlags(&config.Rewrite.Costs)...)
}

// CostFlags returns the flags of the cost model.
func CostFlags(costs *remat.Costs) []cli.Flag {
	flag := func(name, what string, cost *int) cli.Flag {
		return &cli.IntFlag{
			Name: name, Value: *cost, Destination: cost, Usage: fmt.Sprintf("in the cost model, price %s at `N`", what),
			Validator: func(n int) error { return remat.Costs{Relocate: n}.Validate() },
		}
	}
	return []cli.Flag{
		flag("cost-relocate", "a relocate", &costs.Relocate),
		flag("cost-constant-gep", "a getelementptr with constant indices", &costs.ConstantGEP),
		flag("cost-variable-gep", "any other getelementptr", &costs.VariableGEP),
	}
}
