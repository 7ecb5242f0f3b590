// Command rs4gc makes LLVM IR safe for a moving garbage collector. Run "rs4gc --help" for its subcommands.
package main

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/rs4gc/rs4gc/internal/cmdline"
)

func main() { os.Exit(run(os.Args)) }

func run(args []string) int {
	tuneCollector()
	if name := strings.TrimSuffix(filepath.Base(args[0]), ".exe"); name == "opt" {
		args = slices.Insert(slices.Clone(args), 1, "opt")
	}
	return cmdline.ExitCode(dispatch(context.Background(), args), os.Stderr)
}

var takesResponseFiles = map[string]func(cmdline.ResponseFiles) *cli.Command{"build": buildCommand, "opt": optCommand, "explain": explainCommand}

func dispatch(ctx context.Context, args []string) (err error) {
	var root *cli.Command
	if len(args) > 1 && takesResponseFiles[args[1]] != nil {
		command := takesResponseFiles[args[1]]
		var responseFiles cmdline.ResponseFiles
		args, responseFiles, err = cmdline.ExpandResponseFiles(ctx, args)
		root = rootWith(command(responseFiles)) // setting up the flags of the others would be a tenth of a small run
	} else {
		root = rootCommand()
	}
	if err != nil {
		return err
	}
	help := &helpWriter{}
	root.Writer = help
	err = cmdline.Run(ctx, root, args)
	return cmp.Or(err, help.err)
}

// A helpWriter keeps the error that the library drops when it prints help or the version.
type helpWriter struct{ err error }

func (w *helpWriter) Write(text []byte) (int, error) {
	n, err := os.Stdout.Write(text)
	w.err = cmp.Or(w.err, err)
	return n, err
}

func rootCommand() *cli.Command {
	var none cmdline.ResponseFiles
	return rootWith(buildCommand(none), optCommand(none), checkCommand(), explainCommand(none), diffCommand(), benchCommand(), stackmapCommand(), offloadCommand(), completionCommand())
}

func rootWith(commands ...*cli.Command) *cli.Command {
	return &cli.Command{
		Name:        "rs4gc",
		Usage:       "make LLVM IR safe for a moving garbage collector",
		Description: "Flags take one dash or two, before or after files.\nExit 0 is success, 1 is bad input or a finding, 2 is bad usage.",
		Version:     version(),
		Commands:    commands,
		Action: func(_ context.Context, cmd *cli.Command) error {
			if cmd.NArg() == 0 {
				return cmdline.UsageErrorf("name a command, as in: rs4gc opt in.ll -o out.ll")
			}
			return cmdline.UsageErrorf("unknown command %q", cmdline.Arguments(cmd)[0])
		},
	}
}
