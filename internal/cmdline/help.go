package cmdline

import (
	"context"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"
)

// A helpGroup names flags in the order of the help. Those that are hidden appear only under --help-hidden.
type helpGroup struct{ title, listed, hidden string }

// helpGroups serves every command that has grouped help. A flag that is not named here is hidden,
// in the group of the flag that is defined before it.
var helpGroups = []helpGroup{
	{"INPUT AND OUTPUT", "o func value format mtriple", "S f disable-output upgrade data-layout reader"},
	{"COMPILING", "O0 O1 O2 O3 llc llc-arg", ""},
	{"ROOTS", "roots global-roots remat prune statepoint-ids", "chain"},
	{"YOUR COLLECTOR", "gc emit-gc interior-pointers pointer-tag", ""},
	{"CALLS THAT NEVER COLLECT", "leaf infer-leaves", ""},
	{"PASSES", "passes llvm-opt", "verify-each"},
	{"MESSAGES", "Werror Wno-error waive-error ignore-warning no-warn diagnostics", ""},
	{"TUNING, AS IN LLVM", "", "rs4gc-clobber-non-live rs4gc-allow-statepoint-with-no-deopt-info spp-rematerialization-threshold rs4gc-remat-derived-at-uses spp-no-entry"},
	{"COST MODEL", "", "cost-relocate"},
	{"DUMPS AND PROFILES", "", "time-passes print-after cpuprofile"},
	{"GENERAL", "j stats version help help-hidden", ""},
}

const (
	helpHiddenFlag = "help-hidden"
	helpTemplate   = `NAME:
   {{template "helpNameTemplate" .}}

USAGE:
   {{template "usageTemplate" .}}

DESCRIPTION:
   {{template "descriptionTemplate" .}}
{{range .Metadata.help.Sections}}
{{.Title}}:{{range .Flags}}
   {{wrap .String 6}}{{end}}
{{end}}`
)

// WithGroupedHelp makes a command's --help list its main flags in groups, and adds --help-hidden for all of them.
// The library still takes every flag for visible, so completion and the manual have them all.
func WithGroupedHelp(cmd *cli.Command) *cli.Command {
	help, action := &groupedHelp{cmd: cmd}, cmd.Action
	cmd.Flags = append(cmd.Flags, &cli.BoolFlag{Name: helpHiddenFlag, Usage: "show help with every flag", Destination: &help.showsHidden})
	cmd.CustomHelpTemplate, cmd.Metadata = helpTemplate, map[string]any{"help": help}
	cmd.Action = func(ctx context.Context, cmd *cli.Command) error {
		if help.showsHidden {
			return cli.ShowCommandHelp(ctx, cmd.Root(), cmd.Name)
		}
		return action(ctx, cmd)
	}
	return cmd
}

type groupedHelp struct {
	cmd         *cli.Command
	showsHidden bool
}

type helpSection struct {
	Title string
	Flags []cli.Flag
}

// Sections is called by the template, so a run that prints no help does not pay for it.
func (h *groupedHelp) Sections() (sections []helpSection) {
	byName, hidden, group := map[string]cli.Flag{}, make([][]cli.Flag, len(helpGroups)), len(helpGroups)-1
	for _, flag := range h.cmd.VisibleFlags() {
		name := flag.Names()[0]
		byName[name] = flag
		if i := slices.IndexFunc(helpGroups, func(g helpGroup) bool { return hasWord(g.listed+" "+g.hidden, name) }); i >= 0 {
			group = i
		}
		if h.showsHidden && !hasWord(helpGroups[group].listed, name) {
			hidden[group] = append(hidden[group], flag)
		}
	}
	for i, g := range helpGroups {
		var flags []cli.Flag
		for name := range strings.FieldsSeq(g.listed) {
			if flag := byName[name]; flag != nil {
				flags = append(flags, flag)
			}
		}
		if flags = append(flags, hidden[i]...); len(flags) > 0 {
			sections = append(sections, helpSection{g.title, flags})
		}
	}
	return sections
}

func hasWord(words, word string) bool { return slices.Contains(strings.Fields(words), word) }
