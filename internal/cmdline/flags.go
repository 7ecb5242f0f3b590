package cmdline

import (
	"context"
	"errors"

	"github.com/urfave/cli/v3"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/pipeline"
)

// The flags here are shared by subcommands. Each writes into a configuration.

// JobsFlag returns -j.
func JobsFlag(config *pipeline.Config) cli.Flag {
	return &cli.IntFlag{
		Name: "j", Aliases: []string{"jobs"}, Usage: "work on `N` functions at once", DefaultText: "all cores",
		Destination: &config.Jobs, Validator: NotNegative,
	}
}

// NotNegative validates a flag's number.
func NotNegative(n int) error {
	if n < 0 {
		return errors.New("the number cannot be negative")
	}
	return nil
}

// GCFlag returns --gc.
func GCFlag(config *pipeline.Config) cli.Flag {
	return &cli.StringSliceFlag{
		Name: "gc", Usage: "declare a collector and the address spaces that it manages, as `NAME=1,2`",
		Action: func(_ context.Context, _ *cli.Command, declarations []string) error {
			config.Strategies = gc.Strategies{}
			for _, declaration := range declarations {
				name, strategy, err := gc.ParseDeclaration(declaration)
				if err != nil {
					return UsageErrorf("--gc: %w", err)
				}
				config.Strategies[name] = strategy
			}
			return nil
		},
	}
}

// ReaderFlag returns --reader.
func ReaderFlag(config *pipeline.Config) cli.Flag {
	return &cli.StringFlag{
		Name: "reader", Value: pipeline.AutoReader.String(), Usage: "read the input with `READER`: auto, llir or native",
		Action: func(_ context.Context, _ *cli.Command, name string) (err error) {
			if config.Reader, err = pipeline.ParseReader(name); err != nil {
				return usageError{err}
			}
			return nil
		},
	}
}

// TargetFlags returns the flags that replace the module's target.
func TargetFlags(config *pipeline.Config) []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "mtriple", Usage: "replace the module's target `TRIPLE`", Destination: &config.Triple},
		&cli.StringFlag{
			Name: "data-layout", Usage: "replace the module's data `LAYOUT`", Destination: &config.Layout,
			Validator: func(text string) error {
				_, err := ir.ParseDataLayout(text)
				return err
			},
		},
	}
}

func statepointIDsFlag(config *pipeline.Config) cli.Flag {
	return &cli.StringFlag{
		Name: "statepoint-ids", Value: "default", Usage: "give statepoints that have no id of their own `IDS`: default (LLVM's one id for all) or unique",
		Action: func(_ context.Context, _ *cli.Command, ids string) error {
			config.UniqueIDs = ids == "unique"
			if !config.UniqueIDs && ids != "default" {
				return UsageErrorf("--statepoint-ids is default or unique, not %q", RestoreDash(ids))
			}
			return nil
		},
	}
}

// RewriteFlags returns the flags that change what the rewrite does.
func RewriteFlags(config *pipeline.Config) []cli.Flag {
	return append([]cli.Flag{
		GCFlag(config), statepointIDsFlag(config),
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
