package main

import (
	"fmt"
	"testing"

	"github.com/urfave/cli/v3"

	"github.com/rs4gc/rs4gc/internal/dev/apirecord"
)

// TestAPI holds every subcommand and flag against the record.
func TestAPI(t *testing.T) {
	if err := apirecord.Check("../../api/cli.txt", commandLines("rs4gc", rootCommand()), *update); err != nil {
		t.Error(err)
	}
}

func commandLines(path string, cmd *cli.Command) []string {
	lines := []string{path}
	for _, flag := range cmd.Flags {
		for _, name := range flag.Names() {
			line := fmt.Sprintf("%s --%s %T", path, name, flag.Get())
			if value := fmt.Sprint(flag.Get()); value != "" && value != "[]" && value != "false" {
				line += " = " + value
			}
			lines = append(lines, line)
		}
	}
	for _, sub := range cmd.Commands {
		for _, name := range sub.Names() {
			lines = append(lines, commandLines(path+" "+name, sub)...)
		}
	}
	return lines
}
