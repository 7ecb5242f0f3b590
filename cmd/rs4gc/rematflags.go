package main

import (
	"context"

	"github.com/urfave/cli/v3"

	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/remat"
)

func rematFlags(config *pipeline.Config) []cli.Flag {
	heuristic := remat.LLVM{Threshold: remat.DefaultThreshold, AtUses: true}
	return []cli.Flag{
		&cli.IntFlag{
			Name: "spp-rematerialization-threshold", Value: heuristic.Threshold, Usage: "recompute pointers that cost less than `N`", Validator: atLeast(0),
			Action: func(_ context.Context, _ *cli.Command, threshold int) error {
				heuristic.Threshold = threshold
				config.Rewrite.Heuristic = heuristic
				return nil
			},
		},
		&cli.BoolFlag{
			Name: "rs4gc-remat-derived-at-uses", Value: true, DefaultText: "true", Usage: "recompute a pointer at its uses when they are fewer than its safepoints",
			Action: func(_ context.Context, _ *cli.Command, atUses bool) error {
				heuristic.AtUses = atUses
				config.Rewrite.Heuristic = heuristic
				return nil
			},
		},
	}
}
