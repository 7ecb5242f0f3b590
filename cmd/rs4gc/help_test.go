package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc/internal/cmdline"
)

var listedFlag = regexp.MustCompile(`(?m)^   --?([\w-]+)`)

func listedFlags(t *testing.T, command, helpFlag string) (names []string) {
	var help strings.Builder
	root := rootCommand()
	root.Writer = &help
	if err := cmdline.Run(t.Context(), root, []string{"rs4gc", command, helpFlag}); err != nil {
		t.Fatal(err)
	}
	for _, match := range listedFlag.FindAllStringSubmatch(help.String(), -1) {
		names = append(names, match[1])
	}
	return names
}

func TestGroupedHelp(t *testing.T) {
	for command, most := range map[string]int{"opt": 30, "explain": 30, "check": 30, "build": 32} {
		if listed := listedFlags(t, command, "--help"); len(listed) == 0 || len(listed) > most {
			t.Errorf("%s --help lists %d flags, and should list at most %d: %v", command, len(listed), most, listed)
		}
		want := strings.Fields(flagNames(rootCommand().Command(command)))
		if all := slices.Sorted(slices.Values(listedFlags(t, command, "--help-hidden"))); !slices.Equal(all, want) {
			t.Errorf("%s --help-hidden lists %v, want %v", command, all, want)
		}
	}
}
