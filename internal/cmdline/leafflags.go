package cmdline

import (
	"context"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/pipeline"
)

const leafFlag = "leaf"

// LeafFlag returns --leaf, which Configure reads.
func LeafFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: leafFlag, Usage: "mark the function `NAME` as one that never collects, or each that @FILE lists"}
}

// LeafFlags returns the flags that say which calls cannot collect.
func LeafFlags(options *pipeline.Options) []cli.Flag {
	return []cli.Flag{
		LeafFlag(),
		&cli.BoolFlag{Name: "infer-leaves", Usage: "mark the module's functions that never collect", Destination: &options.InferLeaves},
		&cli.StringSliceFlag{Name: "disable-builtin", Usage: "treat the C library function `NAME` as one that may collect", Destination: &options.DisabledBuiltins},
		&cli.BoolFlag{Name: "disable-simplify-libcalls", Usage: "treat every C library function as one that may collect", Destination: &options.NoBuiltins},
	}
}

// LeafLists returns the files that --leaf names.
func LeafLists(cmd *cli.Command) (paths []string) {
	for _, value := range cmd.StringSlice(leafFlag) {
		if path, isList := strings.CutPrefix(value, "@"); isList {
			paths = append(paths, path)
		}
	}
	return paths
}

// leafNames reads lists that have a name on each line, plain or as the IR spells it, and comments that start with #.
func leafNames(ctx context.Context, values []string) (names []string, err error) {
	for _, value := range values {
		path, isList := strings.CutPrefix(value, "@")
		if !isList {
			names = append(names, value)
			continue
		}
		text, err := readList(ctx, path)
		if err != nil {
			return nil, err
		}
		for _, line := range strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
			if name := listedName(line); name != "" {
				names = append(names, name)
			}
		}
	}
	return names, nil
}

func listedName(line string) string {
	line = strings.TrimPrefix(strings.TrimSpace(line), "@")
	if quoted, isQuoted := strings.CutPrefix(line, `"`); isQuoted {
		name, _, _ := strings.Cut(quoted, `"`)
		return ir.Unquote(`"` + name + `"`)
	}
	name, _, _ := strings.Cut(" "+strings.ReplaceAll(line, "\t", " "), " #")
	return strings.TrimSpace(name)
}
