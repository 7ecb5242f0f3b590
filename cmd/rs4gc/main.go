// Command rs4gc makes LLVM IR safe for a moving garbage collector. Run "rs4gc --help" for its subcommands.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"
)

// The exit codes.
const (
	exitSuccess  = 0
	exitBadInput = 1 // or a finding
	exitBadUsage = 2
)

// errReported makes the program exit with exitBadInput and say no more.
var errReported = errors.New("already reported")

// A usageError makes the program exit with exitBadUsage.
type usageError struct{ error }

func usageErrorf(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() { os.Exit(run(os.Args)) }

func run(args []string) int {
	tuneCollector()
	if name := strings.TrimSuffix(filepath.Base(args[0]), ".exe"); name == "opt" {
		args = slices.Insert(slices.Clone(args), 1, "opt")
	}
	root := rootCommand
	if len(args) > 1 && args[1] == "opt" { // setting up the flags of the others would be a tenth of a small run
		root = func() *cli.Command { return rootWith(optCommand()) }
	}
	err := root().Run(context.Background(), respell(args))
	var usage usageError
	var unknownTopic cli.ExitCoder
	switch {
	case err == nil:
		return exitSuccess
	case errors.As(err, &usage), errors.As(err, &unknownTopic) && unknownTopic.ExitCode() == cliUnknownTopic:
		fmt.Fprintf(os.Stderr, "rs4gc: error: %v\nRun 'rs4gc --help' or 'rs4gc COMMAND --help' for usage.\n", err)
		return exitBadUsage
	case !errors.Is(err, errReported):
		fmt.Fprintf(os.Stderr, "rs4gc: error: %v\n", err)
	}
	return exitBadInput
}

// cliUnknownTopic is the exit code that the library gives to help on a command that does not exist.
const cliUnknownTopic = 3

func rootCommand() *cli.Command {
	return rootWith(optCommand(), checkCommand(), explainCommand(), diffCommand(), benchCommand(), stackmapCommand(), offloadCommand(), completionCommand())
}

func rootWith(commands ...*cli.Command) *cli.Command {
	root := &cli.Command{
		Name:           "rs4gc",
		Usage:          "make LLVM IR safe for a moving garbage collector",
		Description:    "Flags take one dash or two, before or after files.\nExit 0 is success, 1 is bad input or a finding, 2 is bad usage.",
		Version:        version(),
		Commands:       commands,
		ExitErrHandler: func(context.Context, *cli.Command, error) {},
		Action: func(_ context.Context, cmd *cli.Command) error {
			if cmd.NArg() == 0 {
				return usageErrorf("name a command, as in: rs4gc opt in.ll -o out.ll")
			}
			return usageErrorf("unknown command %q", arguments(cmd)[0])
		},
	}
	for _, cmd := range append([]*cli.Command{root}, root.Commands...) {
		cmd.OnUsageError = func(_ context.Context, _ *cli.Command, err error, _ bool) error { return usageError{err} }
		cmd.DisableSliceFlagSeparator = true
		cmd.HideHelpCommand = cmd != root // a file may be called "help"
	}
	return root
}

// dashStandIn takes the place of a lone "-", at which the library would stop
// reading flags. No real argument can contain its first byte.
const dashStandIn = "\x00-"

// respell turns arguments that people write into ones that the library reads rightly.
func respell(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		if arg == "-" {
			args[i] = dashStandIn
		} else if jobs, found := strings.CutPrefix(arg, "-j"); found && jobs != "" && strings.TrimLeft(args[max(i-1, 0)], "-") != "o" && strings.Trim(jobs, "0123456789") == "" {
			args[i] = "-j=" + jobs // as make takes it
		}
	}
	return args
}

// restoreDash gives back a lone dash in one argument or flag value.
func restoreDash(arg string) string {
	if arg == dashStandIn {
		return "-"
	}
	return arg
}

// arguments returns the arguments of cmd that are not flags.
func arguments(cmd *cli.Command) []string {
	args := slices.Clone(cmd.Args().Slice())
	for i, arg := range args {
		args[i] = restoreDash(arg)
	}
	return args
}
