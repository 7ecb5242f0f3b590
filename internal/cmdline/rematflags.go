package cmdline

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/transform/remat"
)

// rematFlags returns the flags that choose and tune one heuristic.
func rematFlags(options *pipeline.Options) []cli.Flag {
	return append([]cli.Flag{
		&cli.StringFlag{Name: "roots", Value: options.RootsName, Usage: "keep roots in the `FORM` relocate, as LLVM does; frame, in stack slots; or linked, in a chain of frames", Destination: &options.RootsName},
		&cli.StringFlag{
			Name: "chain", DefaultText: string(gc.InitialExec), Destination: &options.ChainName,
			Usage: "reach the chain of linked frames by the `MODEL` initial-exec, local-exec, general-dynamic, call or global",
		},
		&cli.StringFlag{
			Name: "remat", Value: options.RematName, Destination: &options.RematName,
			Usage: "recompute derived pointers by the heuristic `NAME`: " + strings.Join(remat.Names(), ", "),
		},
		&cli.BoolFlag{Name: "prune", Usage: "leave out what is dead after each call, arguments included", Destination: &options.Rewrite.Prune},
		&cli.BoolFlag{Name: "repair-addresses", Usage: "compute stale integer addresses and raw views again after safepoints", Destination: &options.Rewrite.RepairAddresses},
		&cli.BoolFlag{Name: "forbid-derived", Usage: "make a relocate of a derived pointer an error", Destination: &options.Rewrite.ForbidDerived},
		&cli.IntFlag{
			Name: "spp-rematerialization-threshold", Value: options.Remat.Threshold, Usage: "with llvm, recompute pointers that cost less than `N`",
			Destination: &options.Remat.Threshold, Validator: NotNegative,
		},
		&cli.BoolFlag{
			Name: "rs4gc-remat-derived-at-uses", Value: true, DefaultText: "true", Usage: "with llvm, recompute a pointer at its uses when they are fewer than its safepoints",
			Destination: &options.Remat.AtUses,
		},
	}, CostFlags(&options.Rewrite.Costs)...)
}

// CostFlags returns the flags of the cost model.
func CostFlags(costs *remat.Costs) []cli.Flag {
	flag := func(name, what string, cost *int) cli.Flag {
		return &cli.IntFlag{Name: name, Value: *cost, Destination: cost, Usage: fmt.Sprintf("in the cost model, price %s at `N`", what)}
	}
	return []cli.Flag{
		flag("cost-relocate", "a relocate", &costs.Relocate),
		flag("cost-constant-gep", "a getelementptr with constant indices", &costs.ConstantGEP),
		flag("cost-variable-gep", "any other getelementptr", &costs.VariableGEP),
	}
}
