package main

import (
	"context"
	"errors"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/pipeline"
)

// The flags here are shared by subcommands. Each writes into a configuration.

func jobsFlag(config *pipeline.Config) cli.Flag {
	return &cli.IntFlag{
		Name: "j", Aliases: []string{"jobs"}, Usage: "work on `N` functions at once", DefaultText: "all cores",
		Destination: &config.Jobs, Validator: notNegative,
	}
}

func notNegative(n int) error {
	if n < 0 {
		return errors.New("the number cannot be negative")
	}
	return nil
}

func gcFlag(config *pipeline.Config) cli.Flag {
	return &cli.StringSliceFlag{
		Name: "gc", Usage: "declare a collector and the address spaces that it manages, as `NAME=1,2`",
		Action: func(_ context.Context, _ *cli.Command, declarations []string) error {
			config.Strategies = gc.Strategies{}
			for _, declaration := range declarations {
				name, strategy, err := gc.ParseDeclaration(declaration)
				if err != nil {
					return usageErrorf("--gc: %w", err)
				}
				config.Strategies[name] = strategy
			}
			return nil
		},
	}
}

func readerFlag(config *pipeline.Config) cli.Flag {
	return &cli.StringFlag{
		Name: "reader", Value: pipeline.AutoReader.String(), Usage: "read the input with `READER`: auto, llir or native",
		Action: func(_ context.Context, _ *cli.Command, name string) error {
			readers := []pipeline.Reader{pipeline.AutoReader, pipeline.LlirReader, pipeline.NativeReader}
			index := slices.IndexFunc(readers, func(r pipeline.Reader) bool { return r.String() == name })
			if index < 0 {
				return usageErrorf("unknown reader %q; the readers are auto, llir and native", name)
			}
			config.Reader = readers[index]
			return nil
		},
	}
}

func statepointIDsFlag(config *pipeline.Config) cli.Flag {
	return &cli.StringFlag{
		Name: "statepoint-ids", Value: "default", Usage: "give statepoints that have no id of their own `IDS`: default (LLVM's one id for all) or unique",
		Action: func(_ context.Context, _ *cli.Command, ids string) error {
			if config.UniqueIDs = ids == "unique"; !config.UniqueIDs && ids != "default" {
				return usageErrorf("--statepoint-ids is default or unique, not %q", restoreDash(ids))
			}
			return nil
		},
	}
}

// rewriteFlags returns the flags that change what the rewrite does.
func rewriteFlags(config *pipeline.Config) []cli.Flag {
	return append([]cli.Flag{
		gcFlag(config), statepointIDsFlag(config),
		&cli.BoolFlag{Name: "rs4gc-clobber-non-live", Usage: "set pointers that a statepoint does not relocate to null", Destination: &config.Rewrite.ClobberNonLive},
		&cli.BoolFlag{
			Name: "rs4gc-allow-statepoint-with-no-deopt-info", Value: true, DefaultText: "true", Usage: "rewrite calls that have no deopt bundle",
			Action: func(_ context.Context, _ *cli.Command, allow bool) error {
				config.Rewrite.RequireDeopt = !allow
				return nil
			},
		},
	}, rematFlags(config)...)
}
