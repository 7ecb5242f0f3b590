package cmdline

import (
	"context"
	"fmt"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/rs4gc/rs4gc/internal/ir/facts"
	"github.com/rs4gc/rs4gc/internal/pipeline"
)

// LeafFlags returns the flags that say which calls cannot collect.
func LeafFlags(config *pipeline.Config) []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{
			Name: "leaf", Usage: "mark the function `NAME` as one that never collects, or each that @FILE lists",
			Action: func(ctx context.Context, _ *cli.Command, values []string) (err error) {
				config.Leaves, err = leafNames(ctx, values)
				return err
			},
		},
		&cli.BoolFlag{Name: "infer-leaves", Usage: "mark the module's functions that never collect", Destination: &config.InferLeaves},
		&cli.StringSliceFlag{
			Name: "disable-builtin", Usage: "treat the C library function `NAME` as one that may collect", Destination: &config.DisabledBuiltins,
			Validator: func(names []string) error {
				for _, name := range names {
					if !facts.IsLibraryName(name) {
						return fmt.Errorf("LLVM knows no C library function %q", RestoreDash(name))
					}
				}
				return nil
			},
		},
		&cli.BoolFlag{Name: "disable-simplify-libcalls", Usage: "treat all of them so", Destination: &config.NoBuiltins},
	}
}

// leafNames reads lists that have a name on each line, and comments that start with #.
func leafNames(ctx context.Context, values []string) (names []string, err error) {
	for _, value := range values {
		path, isList := strings.CutPrefix(value, "@")
		if !isList {
			names = append(names, RestoreDash(value))
			continue
		}
		text, err := readList(ctx, path)
		if err != nil {
			return nil, err
		}
		for _, line := range strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
			if name := strings.TrimSpace(line); name != "" && name[0] != '#' {
				names = append(names, strings.TrimPrefix(name, "@"))
			}
		}
	}
	return names, nil
}
