package main

// The scripts hold the names of all commands and flags, and never run the program.
// Those of the command-line library evaluate the line being typed, need the
// bash-completion package, and offer no file names in fish.

import (
	"context"
	_ "embed"
	"os"
	"slices"
	"strings"
	"text/template"

	"github.com/urfave/cli/v3"

	"github.com/rs4gc/rs4gc/internal/cmdline"
)

//go:embed completion.tmpl
var completionTemplates string

const completionShells = "bash zsh fish pwsh"

func completionCommand() *cli.Command {
	return &cli.Command{
		Name:      "completion",
		Usage:     "print a completion script for bash, zsh, fish or pwsh",
		ArgsUsage: "SHELL",
		Description: `Examples, each for the shell's start-up file:
   eval "$(rs4gc completion bash)"
   eval "$(rs4gc completion zsh)"     # after compinit
   rs4gc completion fish | source
   rs4gc completion pwsh | Out-String | Invoke-Expression`,
		Action: printCompletion,
	}
}

// completionWords has lists of words with spaces between them.
type completionWords struct{ Name, Flags, Arguments string }

func printCompletion(_ context.Context, cmd *cli.Command) error {
	if cmd.NArg() != 1 || !slices.Contains(strings.Fields(completionShells), cmd.Args().First()) {
		return cmdline.UsageErrorf("name one of these shells: %s", completionShells)
	}
	var words struct {
		Root     completionWords
		Commands []completionWords
	}
	var names []string
	for _, sub := range cmd.Root().VisibleCommands() {
		entry := completionWords{Name: sub.Name, Flags: flagNames(sub)}
		if sub == cmd {
			entry.Arguments = completionShells
		}
		names, words.Commands = append(names, sub.Name), append(words.Commands, entry)
	}
	words.Root = completionWords{Flags: flagNames(cmd.Root()), Arguments: strings.Join(names, " ")}
	return template.Must(template.New("").Parse(completionTemplates)).ExecuteTemplate(os.Stdout, cmd.Args().First(), words)
}

func flagNames(cmd *cli.Command) string {
	names := []string{"help"}
	for _, flag := range cmd.VisibleFlags() {
		names = append(names, flag.Names()[0])
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), " ")
}
